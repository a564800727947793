"""GEXF with start times, which Gephi plays on its timeline."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph.exporters.base import EVERYTHING
from rumorgraph.exporters.formats import lines
from rumorgraph.exporters.formats.markup import Columns, Keys, Markup


class Gexf(Markup):
    holds = EVERYTHING - {"graph features", "graph times"}
    suffix = "gexf"
    between = b"</nodes>\n<edges>\n"
    end = b"</edges>\n</graph>\n</gexf>\n"
    labels_on_nodes = True

    def start(self, keys: dict[str, Keys]) -> str:
        # Seconds since 1970, since networkx does not read GEXF's dateTime.
        mode = 'mode="dynamic" timeformat="double"' if self.source.timed - {"graphs"} else ""
        text = (
            '<?xml version="1.0" encoding="UTF-8"?>\n'
            '<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2">\n'
            f'<graph defaultedgetype="directed" {mode}>\n'
        )
        for tag in ("node", "edge"):
            declared = "".join(
                f'<attribute id="{key}" title="{name}" type="{kind}"/>\n'
                for name, (key, kind) in keys[tag].items()
                if name != "weight"
            )
            text += f'<attributes class="{tag}" mode="static">\n{declared}</attributes>\n'
        return text + "<nodes>\n"

    def element(self, tag: str, own: list[Any], columns: Columns, keys: Keys) -> pa.Array:
        if tag == "graph":
            return lines.text(pa.repeat("", len(columns["type"])))
        label = pc.coalesce(*(columns[n] for n in ("name", "source_id", "type") if n in columns))
        seconds = pc.divide(columns["time"].cast(pa.float64(), safe=False), 1e6)
        own = [*own, ' label="', label, '"', lines.optional(' start="', seconds, '"')]
        if tag == "edge":
            own.append(lines.optional(' weight="', columns["weight"], '"'))
        values = [
            lines.optional(f'<attvalue for="{keys[name][0]}" value="', column, '"/>')
            for name, column in columns.items()
            if name != "weight"
        ]
        return lines.joined(f"<{tag}", *own, "><attvalues>", *values, f"</attvalues></{tag}>\n")
