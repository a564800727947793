"""Every table of a workspace. Ids are strings, times are UTC, and unknown is null."""

from rumorgraph.schema import datasets, facts, labels, social, splits, wikidata
from rumorgraph.schema.table import Table, View

TABLES: dict[str, Table] = {
    table.name: table
    for module in (facts, social, labels, datasets, splits, wikidata)
    for table in module.TABLES
}
VIEWS: dict[str, View] = {view.name: view for view in labels.VIEWS}
