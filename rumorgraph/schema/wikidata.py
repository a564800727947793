"""What Wikidata said of the names in stories."""

from rumorgraph.schema.table import TEXT, TEXTS, Table

TABLES = [
    # A name that no item has, or that several have, has no `entity_id`.
    Table("wikidata_names", ("name",), {"name": TEXT, "entity_id": TEXT}),
    Table(
        "wikidata_statements",
        ("entity_id", "property_id", "value_id"),
        {"entity_id": TEXT, "property_id": TEXT, "value_id": TEXT},
    ),
    # The English names of items and properties.
    Table("wikidata_labels", ("id",), {"id": TEXT, "label": TEXT, "aliases": TEXTS}),
]
