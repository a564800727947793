"""GraphML, for networkx, igraph, Cytoscape and yEd."""

from typing import Any

import pyarrow as pa

from rumorgraph.exporters.base import EVERYTHING
from rumorgraph.exporters.formats import lines
from rumorgraph.exporters.formats.markup import Columns, Keys, Markup


class GraphMl(Markup):
    holds = EVERYTHING
    suffix = "graphml"
    between = b""
    end = b"</graph>\n</graphml>\n"

    def start(self, keys: dict[str, Keys]) -> str:
        declared = "".join(
            f'<key id="{key}" for="{tag}" attr.name="{name}" attr.type="{kind}"/>\n'
            for tag, attributes in keys.items()
            for name, (key, kind) in attributes.items()
        )
        return (
            '<?xml version="1.0" encoding="UTF-8"?>\n'
            '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
            f'{declared}<graph edgedefault="directed">\n'
        )

    def element(self, tag: str, own: list[Any], columns: Columns, keys: Keys) -> pa.Array:
        data = [
            lines.optional(f'<data key="{keys[name][0]}">', column, "</data>")
            for name, column in columns.items()
        ]
        if tag == "graph":
            return lines.joined(*data, "\n")
        return lines.joined(f"<{tag}", *own, ">", *data, f"</{tag}>\n")
