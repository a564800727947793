"""What `benchmarks.commands` times: each command, kind of graph and export format, in order."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from rumorgraph.builders import KINDS
from rumorgraph.exporters import FORMATS

_VARIANTS = {
    "review": ("review", {"every_post": True}),
    "tree": ("propagation", {"shape": "tree"}),
    "replies": ("propagation", {"shape": "replies"}),
    "events": ("propagation", {"events": True}),
    "friends": ("friendship", {"per": "story"}),
    "fang": ("hetero", {"preset": "fang"}),
}
# Formats that take another kind of graph than the default propagation graphs.
_EXPORTED = {
    "pyg-temporal": "events", "upfd": "tree", "bigcn": "replies", "fang": "fang",
    "care-gnn": "review", "gbad": "conceptual", "triples": "knowledge",
}  # fmt: skip


@dataclass
class Step:
    """One call of a `Workspace` method, which is also one command."""

    title: str
    verb: str
    arguments: list[str] = field(default_factory=list)
    options: dict[str, Any] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)  # given by --set
    needs: tuple[str, ...] = ()  # titles of earlier steps

    def command(self) -> list[str]:
        flags = [
            f"--{key.replace('_', '-')}" + ("" if value is True else f"={value}")
            for key, value in self.options.items()
        ]
        settings = [f"--set={key}={json.dumps(value)}" for key, value in self.settings.items()]
        return [self.verb, *self.arguments, *flags, *settings]

    def call(self) -> str:
        return json.dumps([self.verb, self.arguments, self.options | self.settings])


def on_tables(url: str, user: str) -> Iterator[Step]:
    """The steps that need no service. `url` is a story's and `user` an account's id."""
    yield Step("label", "label")
    yield Step("status", "status")
    yield Step("sql", "sql", ["SELECT kind, count(*) FROM posts GROUP BY ALL"])
    yield Step("explain", "explain", [url])
    yield Step("review", "review", options={"sample": 50})
    for name, (kind, settings) in (
        {kind: (kind, {}) for kind in KINDS.built_in} | _VARIANTS
    ).items():
        yield Step(f"build {name}", "build", [kind], {"name": name}, settings)
    yield Step("triples", "triples", ["knowledge"], needs=("build knowledge",))
    built = ("build propagation",)
    audit = {"audit_only": True}
    yield Step("validate --audit-only", "validate", ["propagation"], audit, needs=built)
    yield Step("validate", "validate", ["propagation"], needs=built)
    yield Step("predict", "predict", needs=(*built, "validate"))
    for name in FORMATS.built_in:
        graphs = _EXPORTED.get(name, "propagation")
        needs = (f"build {graphs}",)
        yield Step(f"export {name}", "export", [graphs], {"format": name}, needs=needs)
    yield Step("release", "release", ["v1"])
    yield Step("diff", "diff", ["v1"], needs=("release",))
    yield Step("forget", "forget", [user])
