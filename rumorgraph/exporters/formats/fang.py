"""FANG's folder: news, their sources and the users who took a stance on them."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph.exporters.base import Exporter
from rumorgraph.exporters.formats import lines
from rumorgraph.exporters.maps import named
from rumorgraph.graphs import SPLITS, Batch, EdgeType
from rumorgraph.progress import track

# Each file's two ends, and the relations that go in it. The first that fits wins.
_FILES = {
    "deny": ("user", "news", "den[iy]"),
    "support_negative": ("user", "news", "negative"),
    "support_neutral": ("user", "news", "support"),
    "report": ("user", "news", "report|shar|spread|post"),
    "source_publication": ("source", "news", ""),
    "source_citation": ("source", "source", ""),
    "user_relationships": ("user", "user", ""),
}


class Fang(Exporter):
    holds = frozenset({"node features", "labels", "splits"})

    def left_out(self) -> dict[str, np.ndarray]:
        nodes = self.spec.nodes
        found = {
            "news": [k for k in nodes if k.name == self.spec.target and k.identifies == "story"],
            "source": [kind for kind in nodes if kind.name in ("publisher", "source")],
            "user": [kind for kind in nodes if kind.identifies == "user"],
        }
        self._roles = {kinds[0].name: role for role, kinds in found.items() if kinds}
        self._files = {k.part: name for k in self.spec.edges if (name := self._file(k))}
        engaged = any(_FILES[name][:2] == ("user", "news") for name in self._files.values())
        if len(self.source) != 1 or not engaged:
            self.refuse(
                "it holds one graph of labelled stories and the users who engaged with them, as "
                "`build hetero --set preset=fang` makes"
            )
        if len(self.classes) != 2:
            self.refuse(f"it knows fake and real, and this set has {len(self.classes)} classes")
        self.classes = self.classes[::-1]  # FANG's 0 is fake
        return {}

    def write(self, folder: Path) -> None:
        (batch,) = self.source.batches()
        ids = {
            name: lines.joined(f"{role}_", np.arange(len(batch.nodes[name].rows)))
            for name, role in self._roles.items()
        }
        self._write_entities(folder, batch, ids)
        self._write_labels(folder, batch, ids[str(self.spec.target)])
        for name in track(_FILES, "Writing fang"):
            with (folder / f"{name}.tsv").open("wb") as file:
                for kind in self.spec.edges:
                    if self._files.get(kind.part) == name:
                        self._write_edges(file, name, batch, kind, ids)
        self.notes.append(
            "news_i, source_i and user_i are node i of their type in map/. A feature row has a "
            "flag for each type, then each type's features in turn; FANG divides it by its sum. "
            "Times are kept only as the delays of stance edges, and weights only on the others."
        )
        self.note_omitted_tables({*(f"nodes.{n}" for n in ids), *self._files})

    def finish(self, folder: Path, manifest: dict[str, Any]) -> str:
        manifest["fang"] = {"types": self._roles, "relations": self._files}
        return ""

    def usage(self) -> str:
        return (
            "# Give this folder to FANG's run_graph.py as --path.\n"
            'news = [line.split("\\t") for line in open("news_info.tsv", encoding="utf-8")]'
        )

    def _file(self, kind: EdgeType) -> str | None:
        ends = self._roles.get(kind.source), self._roles.get(kind.target)
        if ends == ("news", "source"):
            return "source_publication"
        fitting = (
            n for n, spec in _FILES.items() if spec[:2] == ends and re.search(spec[2], kind.name)
        )
        return next(fitting, None)

    def _write_edges(
        self, file: lines.Sink, name: str, batch: Batch, kind: EdgeType, ids: dict[str, pa.Array]
    ) -> None:
        edges = batch.edges[kind.relation]
        timed = _FILES[name][:2] == ("user", "news")
        values = self._delays(batch, kind) if timed else edges.rows["weight"].to_numpy()
        kept = self._neutral(batch, kind) if name == "support_neutral" else None
        for piece in edges.pieces(lines.COST):
            source, target = batch.edge_index(kind.relation, piece)
            ends = [ids[kind.source].take(source), ids[kind.target].take(target)]
            one, other = ends if self._roles[kind.source] == _FILES[name][0] else ends[::-1]
            rows = lines.joined(one, "\t", other, "\t", values[piece.span], "\n")
            lines.write(file, rows if kept is None else rows.filter(kept[piece.span]))

    def _write_entities(self, folder: Path, batch: Batch, ids: dict[str, pa.Array]) -> None:
        widths = [len(batch.nodes[name].encoders.columns) for name in ids]
        with (
            (folder / "entities.txt").open("wb") as entities,
            (folder / "entity_features.tsv").open("wb") as features,
        ):
            for index, (name, own) in enumerate(ids.items()):
                lines.write(entities, lines.joined(own, "\n"))
                margins = len(ids) + sum(widths[:index]), sum(widths[index + 1 :])
                # A row is padded to the width of all types.
                cost = lines.COST * (sum(widths) + 16) // (widths[index] + 16)
                for piece in batch.nodes[name].pieces(cost):
                    x = np.pad(piece.x, ((0, 0), margins))
                    x[:, index] = 1
                    rows = lines.joined(own[piece.span], "\t", lines.vectors(x, "\t"), "\n")
                    lines.write(features, rows)

    def _write_labels(self, folder: Path, batch: Batch, news: pa.Array) -> None:
        # The title is the id: a story's text is in map/ if it was asked for.
        with (folder / "news_info.tsv").open("wb") as file:
            label = named(batch.y, ("real", "fake"))
            lines.write(file, lines.optional(news, "\t", label, "\t", news, "\n"))
        if unlabelled := int((batch.y < 0).sum()):
            self.notes.append(f"{unlabelled:,} stories have no label, so news_info.tsv lacks them.")
        sides = {side: news.filter(batch.split == i).to_pylist() for i, side in enumerate(SPLITS)}
        percent = round(100 * len(sides["train"]) / max(sum(map(len, sides.values())), 1))
        (folder / f"train_test_{percent}.json").write_text(json.dumps(sides))

    def _neutral(self, batch: Batch, kind: EdgeType) -> np.ndarray:
        """A graph's support includes that with a negative tone, which FANG keeps apart."""
        neutral = np.ones(len(batch.edges[kind.relation].rows), bool)
        for other in self.spec.edges:
            if self._files.get(other.part) == "support_negative":
                own, negative = ([1 << 32, 1] @ batch.edge_index(k.relation) for k in (kind, other))
                neutral &= ~np.isin(own, negative)
        if repeated := int((~neutral).sum()):
            self.notes.append(
                f"{repeated:,} edges of {kind.part} are in support_negative.tsv only."
            )
        return neutral

    def _delays(self, batch: Batch, kind: EdgeType) -> np.ndarray:
        """Seconds since the story was published."""
        rows = batch.edges[kind.relation].rows
        published = batch.nodes[kind.target].rows["time"].take(batch.edge_index(kind.relation)[1])
        elapsed = pc.subtract(rows["time"], published).cast(pa.int64())
        delays = pc.divide(elapsed.cast(pa.float64(), safe=False), 1e6)
        if "delay" in rows.column_names:
            delays = pc.coalesce(rows["delay"].cast(pa.float64()), delays)
        seconds = delays.fill_null(-1).to_numpy()
        if unknown := int((seconds < 0).sum()):
            self.notes.append(
                f"{unknown:,} edges of {kind.part} have an unknown or negative delay, written as 0."
            )
        return np.maximum(seconds, 0)
