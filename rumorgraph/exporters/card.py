"""README.md: the dataset card."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from rumorgraph.exporters.audience import OPEN_PLATFORMS
from rumorgraph.exporters.source import Source
from rumorgraph.wording import amount


def card(manifest: dict[str, Any], source: Source, usage: str) -> str:
    sections = {
        "Loading": [
            "Run in this folder. rumorgraph need not be installed.",
            f"```python\n{usage}\n```",
        ],
        "Contents": _contents(manifest),
        "Labels and splits": _labels(manifest),
        "Time": _time(manifest) if source.forward_only else [],
        "Audit": _audit(manifest),
        "Sources and credits": _sources(manifest),
        "Privacy": _privacy(manifest),
        "Features": _features(manifest, source),
    }
    made = (
        f"version {manifest['version']}" if manifest["version"] else f"commit {manifest['commit']}"
    )
    graphs = amount(manifest["graphs"], f"{_text(manifest['kind'])} graphs")
    paragraphs = [
        f"# {_text(manifest['name'])}",
        f"{graphs} with {amount(manifest['nodes'], 'nodes')} and "
        f"{amount(manifest['edges'], 'edges')}, in the format `{manifest['format']}`. Written by "
        f"rumorgraph {manifest['rumorgraph']} from the workspace's {_text(made)}.",
    ]
    if manifest["simulated"]:
        paragraphs.append("**This data is simulated.** It describes no real person or event.")
    for title, body in sections.items():
        paragraphs += [f"## {title}", *body] if body else []
    return "\n\n".join(paragraphs) + "\n"


def omissions(manifest: dict[str, Any]) -> list[str]:
    """Sentences on all that the GraphSet has and the format's files lack."""
    lines = [f"Left out {amount(n, 'graphs')}: {why}." for why, n in manifest["left_out"].items()]
    if dropped := manifest["dropped"]:
        lines.append(f"This format has no place for: {', '.join(dropped)}.")
    if {"labels", "splits"} & set(dropped):
        lines.append("Labels and splits are in map/.")
    return lines + manifest["notes"]


def _contents(manifest: dict[str, Any]) -> list[str]:
    names = manifest["feature_names"]
    rows = [(part, count, len(names[part])) for part, count in manifest["rows"].items()]
    return [
        _table(("table", "rows", "feature columns"), rows),
        "`map/` gives the id of each graph and node, in the order of this export. `manifest.json` "
        "has the recipe, checksums, class names and feature names.",
        *map(_text, omissions(manifest)),
    ]


def _labels(manifest: dict[str, Any]) -> list[str]:
    if not manifest["class_names"]:
        return ["Nothing in this set is labelled."]
    splits = manifest["splits"]
    rows = [
        (code, name, *(side.get(name, 0) for side in splits.values()))
        for code, name in enumerate(manifest["class_names"])
    ]
    return [
        _text(
            f"Task: {manifest['task']}. Split: {manifest['split']}. Labels are on the table "
            f"{manifest['labelled']}, where {manifest['unlabelled']:,} rows have none."
        ),
        _table(("y", "class", *splits), rows),
        _table(("basis of the label", "labels"), manifest["label_bases"].items()),
        *map(_text, manifest["build_notes"]),
    ]


def _time(manifest: dict[str, Any]) -> list[str]:
    lines = [
        "This graph holds stories of many dates, so messages along its edges could tell a story of "
        "what came after it. A labelled node's `known` is its cut-off: score it on the edges that "
        "were `known` by then. The formats `pyg`, `dgl`, `parquet` and `ogb` have these times."
    ]
    if late := manifest["late_features"]:
        listed = "; ".join(f"{part}: {', '.join(names)}" for part, names in late.items())
        lines.append(
            "These columns sum up all dates, so leave them out too (`late_features` in the "
            f"manifest). {_text(listed)}."
        )
    return lines


def _audit(manifest: dict[str, Any]) -> list[str]:
    audit = manifest["audit"]
    if audit is None:
        return [
            "These graphs have not been audited for leaks, so a high score may mean little. To add "
            "the findings here, run `rumorgraph validate` and export again."
        ]
    rows = [
        (name, *map(scores.get, ("outcome", "accuracy", "auc")))
        for name, scores in audit["probes"].items()
    ]
    leaks = ", ".join(audit["leaks"])
    verdict = f"**Leaks found: {_text(leaks)}.**" if leaks else "No probe found a leak."
    return [
        f"{verdict} A probe predicts the label from one thing that should not give it away. An AUC "
        "of 0.5 is chance, and `inconclusive` means that there is too little data to tell.",
        *([_table(("probe", "finding", "accuracy", "AUC"), rows)] if rows else []),
        *([_text(f"Warnings: {', '.join(audit['warnings'])}.")] if audit["warnings"] else []),
    ]


def _sources(manifest: dict[str, Any]) -> list[str]:
    lines = [
        _text(
            f"{credit['title'] or credit['dataset']}: {credit['citation'] or 'no citation given'} "
            f"(licence: {credit['licence'] or 'none stated'})"
        )
        for credit in manifest["sources"]
    ]
    for title, key in (("Fact-checks from", "sources"), ("Posts from", "platforms")):
        if names := manifest["recipe"].get(key):
            lines.append(_text(f"{title}: {', '.join(names)}."))
    if publishers := manifest["publishers"]:
        lines.append(_text(f"Verdicts by: {', '.join(publishers)}."))
    return ["\n".join(f"- {line}" for line in lines) or "The workspace records no source."]


def _privacy(manifest: dict[str, Any]) -> list[str]:
    if manifest["audience"] == "team":
        audience = (
            "Audience: **team**. It may hold what a platform's terms forbid passing on (X allows "
            "ids only). To publish it, export again with `--audience public`."
        )
    else:
        withheld = ", ".join(f"{n:,} of {part}" for part, n in manifest["withheld"].items())
        audience = (
            f"Audience: **public**. Rows from any platform but {', '.join(OPEN_PLATFORMS)} keep "
            "only their ids, edges and labels, and the features of the graph's shape. They have no "
            "other features, no times and no text (X allows ids only). "
            f"Rows cut down in this way: {_text(withheld) or 'none'}. Whoever holds a copy has to "
            "honour deletions."
        )
    ids = (
        "Users and posts have their **real ids**."
        if manifest["ids"] == "real"
        else "Users and posts have keyed pseudonyms, the same in every version of this dataset. "
        "The key is not in this folder."
    )
    lines = [
        audience,
        f"{ids} Pseudonyms are not anonymity: times, counts and the shape of a graph can identify "
        "a person to someone who can search the platform.",
        "**Raw text is included**, in `map/`." if manifest["text"] else "Raw text is left out.",
    ]
    if manifest["words"] and not manifest["text"]:
        lines.append(
            "This format is of no use without words, as labels of nodes and edges or as counts, so "
            "**words are included**. They come from the texts, and can be people's names."
        )
    return lines


def _features(manifest: dict[str, Any], source: Source) -> list[str]:
    rows = [
        (part, encoder.feature.name, encoder.feature.group, encoder.feature.doc)
        for part, encoders in source.encoders.items()
        for encoder in encoders.encoders
        if f"{part.partition('.')[0].removesuffix('s')} features" not in manifest["dropped"]
    ]
    if not rows:
        return []
    return [
        "Scalers and vocabularies were fitted on the training split. An unknown value is 0, with a "
        "1 in the column that ends in `_missing`. Times are UTC; as integers they count "
        "microseconds from 1970, and -1 is unknown.",
        _table(("table", "feature", "group", "meaning"), rows),
    ]


def _table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    lines = [header, ["---"] * len(header), *([_cell(value) for value in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _cell(value: Any) -> str:
    if isinstance(value, int | float):
        return f"{value:,}" if isinstance(value, int) else f"{value:.3f}"
    return _text(value or "")


def _text(value: str) -> str:
    """Keeps a name from the data from being read as Markdown or HTML."""
    flat = re.sub(r"[\x00-\x20\x7f-\x9f]+", " ", value)
    return re.sub(r"[\\`*\[\]<>|#&~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", flat)
