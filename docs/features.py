"""Writes the tables of docs/features.md and docs/graphs.md from the builders' own declarations."""

import re
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import get_args

from rumorgraph import Workspace
from rumorgraph.builders import KINDS
from rumorgraph.builders.features.options import Group
from rumorgraph.builders.pipeline.sharding import choose_stories
from rumorgraph.builders.relational.hetero import DEFAULT, PRESETS
from rumorgraph.builders.relational.relations import TIES
from rumorgraph.graphs import Spec
from rumorgraph.workspace.building import make_request

HERE = Path(__file__).parent
_GROUPS = get_args(Group)
_BESIDES_DEFAULTS = [
    ("friendship", {"per": "story", "add": ["credibility"]}),
    ("propagation", {"add": ["credibility"]}),
    ("stance", {"add": ["credibility"]}),
    ("propagation", {"snapshots": [1]}),
]


def specs() -> Iterator[tuple[str, Spec]]:
    """Of every kind, with every group of features that it takes."""
    with TemporaryDirectory() as folder:
        (Path(folder) / "rumorgraph.toml").touch()
        workspace = Workspace(folder)
        with workspace.store.transaction("docs") as change:
            change.observe("stories", [{"story_id": "s"}])
        for kind, options in [*((kind, {}) for kind in KINDS.built_in), *_BESIDES_DEFAULTS]:
            if "add" in KINDS.load(kind).Options.model_fields and not options:
                options = {"add": [group for group in _GROUPS if group != "credibility"]}
            builder = make_request(workspace, kind, options, kind).builder
            with workspace.store.snapshot() as snapshot, snapshot.connect() as db:
                choose_stories(db, snapshot, builder)
                yield "any" if builder.options.timed else kind, builder.spec(db)


def feature_table() -> Iterator[str]:
    found: dict[tuple[str, ...], dict[str, dict[str, None]]] = {}
    for kind, spec in specs():
        for part, features in spec.parts.items():
            owner = {"graphs": "graph", "edges": "edge"}.get(part.split(".")[0], part[6:])
            for feature in features:
                if kind == "any" and feature.name != "snapshot":
                    continue
                name = re.sub(r"^out_.*", "out_RELATION_TYPE", feature.name)
                name = re.sub(r"^in_.*", "in_TYPE_RELATION", name)
                flags = ("yes" * feature.optional, "yes" * feature.instant)
                row = (feature.group, f"`{name}`", feature.encoding, *flags, feature.doc)
                found.setdefault(row, {}).setdefault(kind, {})[owner] = None
    yield "| group | column | encoding | mask | in time | meaning | where |"
    yield "|---|---|---|---|---|---|---|"
    order = list(dict.fromkeys([*_GROUPS, *(row[0] for row in found)]))
    for row in sorted(found, key=lambda row: order.index(row[0])):
        where = "; ".join(f"{kind}: {', '.join(owners)}" for kind, owners in found[row].items())
        yield f"| {' | '.join((*row, where))} |"


def relation_table() -> Iterator[str]:
    yield "| relation | an edge, and what its weight counts | in |\n|---|---|---|"
    for key, tie in TIES.items():
        having = (name for name, keys in ({"default": DEFAULT} | PRESETS).items() if key in keys)
        yield f"| `{key}` | {tie.doc} | {', '.join(having)} |"


def pages() -> dict[Path, str]:
    """Each page, with the table between its two marks written anew."""
    made = {}
    for name, table in {"features.md": feature_table(), "graphs.md": relation_table()}.items():
        text = (HERE / name).read_text("utf-8")
        before, start, _, end, after = re.split(r"(<!-- .*? -->\n)", text)
        made[HERE / name] = "".join([before, start, *(f"{row}\n" for row in table), end, after])
    return made
