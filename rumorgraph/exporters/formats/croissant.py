"""Croissant 1.0 metadata for Parquet files."""

from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from rumorgraph.exporters.folder import checksum

_TERMS = (
    "citeAs column equivalentProperty extract field fileObject fileProperty fileSet format "
    "includes isLiveDataset jsonPath key md5 parentField path recordSet references regex repeated "
    "replace samplingRate separator source subField transform"
)
_CONTEXT = {
    "@language": "en",
    "@vocab": "https://schema.org/",
    "sc": "https://schema.org/",
    "cr": "http://mlcommons.org/croissant/",
    "rai": "http://mlcommons.org/croissant/RAI/",
    "dct": "http://purl.org/dc/terms/",
    "conformsTo": "dct:conformsTo",
    "data": {"@id": "cr:data", "@type": "@json"},
    "examples": {"@id": "cr:examples", "@type": "@json"},
    "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
} | {term: f"cr:{term}" for term in _TERMS.split()}
_TYPES = (
    (pa.types.is_boolean, "sc:Boolean"),
    (pa.types.is_integer, "sc:Integer"),
    (pa.types.is_floating, "sc:Float"),
    (pa.types.is_timestamp, "sc:Date"),
)


def croissant(folder: Path, files: list[Path], manifest: dict[str, Any]) -> dict[str, Any]:
    """A record set for each file, named after its table and split."""
    names = {path: path.relative_to(folder).as_posix() for path in files}
    citations = [credit["citation"] for credit in manifest["sources"] if credit["citation"]]
    return {
        "@context": _CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": manifest["name"],
        "description": f"{manifest['graphs']:,} {manifest['kind']} graphs. See README.md.",
        "license": "None is granted here. README.md lists the sources and their terms.",
        "url": "README.md",
        "creator": {"@type": "sc:Organization", "name": "Not stated"},
        "datePublished": manifest["date"],
        "version": f"{manifest['commit']}.0.0",
        "citeAs": "; ".join(citations) or "See README.md.",
        "distribution": [
            {
                "@type": "cr:FileObject",
                "@id": name,
                "name": name,
                "contentUrl": name,
                "encodingFormat": "application/x-parquet",
                "sha256": checksum(path),
            }
            for path, name in names.items()
        ],
        "recordSet": [_record_set(path, name) for path, name in names.items()],
    }


def _record_set(path: Path, file_id: str) -> dict[str, Any]:
    name = f"{path.parent.name}-{path.stem}"
    fields = []
    for column in pq.read_schema(path):
        repeated = pa.types.is_nested(column.type)
        kind = column.type.value_type if repeated else column.type
        fields.append(
            {
                "@type": "cr:Field",
                "@id": f"{name}/{column.name}",
                "name": column.name,
                "dataType": next((term for fits, term in _TYPES if fits(kind)), "sc:Text"),
                "repeated": repeated,
                "source": {"fileObject": {"@id": file_id}, "extract": {"column": column.name}},
            }
        )
    return {"@type": "cr:RecordSet", "@id": name, "name": name, "field": fields}
