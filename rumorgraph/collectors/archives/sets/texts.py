"""Sets of labelled texts with no spread: LIAR, ISOT, FA-KES, and Horne and Adali's."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from rumorgraph.collectors.archives.job import Job, Published
from rumorgraph.schema.ids import content_id
from rumorgraph.tabular import Column, Layout

LIAR = Published(
    "liar",
    "LIAR",
    "Wang, \"'Liar, Liar Pants on Fire': A New Benchmark Dataset for Fake News Detection\", "
    "ACL 2017. Labels by PolitiFact",
    "none stated",
    2017,
)
ISOT = Published(
    "isot",
    "ISOT Fake News Dataset",
    "Ahmed, Traore, Saad, ISOT Fake News Dataset, University of Victoria",
    "none stated",
    2018,
)
FA_KES = Published(
    "fa-kes",
    "FA-KES",
    'Abu Salem, Al Feel, Elbassuoni, Jaber, Farah, "FA-KES: A Fake News Dataset around the Syrian '
    'War", ICWSM 2019',
    "none stated",
    2019,
)
_HORNE = (
    'Horne, Adali, "This Just In: Fake News Packs a Lot in Title, Uses Simpler, Repetitive Content '
    'in Text Body, More Similar to Satire than Real News", NECO 2017',
    "redistribution allowed with the notice in its README; citation required",
    2017,
)

_RULINGS = ("pants-fire", "false", "barely-true", "half-true", "mostly-true", "true")
# The five counts of a speaker's rulings include the row's own label, so they are not read.
_LIAR = Layout(
    {
        "id": Column("id", required=True),
        "label": Column(required=True, choices={ruling: ruling for ruling in _RULINGS}),
        "text": Column(required=True),
        "topics": Column("list"),
        "author": Column(),
    },
    order=("id", "label", "text", "topics", "author", *[""] * 9),
)
_LIAR_PLUS = Layout(_LIAR.columns, order=("", *_LIAR.order, ""), quoted=True)
_LIAR_SIDES = {"train": "train", "valid": "val", "val": "val", "test": "test"}
_ISOT = Layout(
    {
        "title": Column(),
        "text": Column(),
        "topics": Column("list", "subject"),
        "published_at": Column("time", "date", lenient=True),
    },
    needed=("title", "text"),
)
_FA_KES = Layout({
    "id": Column("id", "unit_id", required=True),
    "label": Column("word", "labels", required=True, choices={"0": "fake", "1": "real"}),
    "title": Column("text", "article_title"),
    "text": Column("text", "article_content"),
    "publisher": Column("text", "source"),
    "published_at": Column("time", "date", lenient=True),
})  # fmt: skip

_Row = dict[str, Any]


def _add(job: Job, rows: list[_Row], kind: str, name: Callable[[_Row], str]) -> list[str]:
    """Add rows that have a `label` and columns of `stories`. Returns their ids."""
    ids = [name(row) for row in rows]
    labels = list(zip(ids, (row["label"] for row in rows), strict=True))
    job.count("repeated labels merged", len(labels) - len(set(labels)))
    job.add_labels("veracity", labels)
    job.add_stories([
        {key: row[key] for key in row.keys() - {"line", "id", "label"}}
        | {"story_id": story, "kind": kind}
        for story, row in zip(ids, rows, strict=True)
    ])  # fmt: skip
    return ids


def read_liar(job: Job) -> None:
    paths = job.find(*(f"{name}{plus}.tsv" for name in _LIAR_SIDES for plus in ("", "2")))
    if not paths:
        raise job.not_found("train.tsv, valid.tsv and test.tsv")
    job.begin(LIAR)
    for path in paths:
        rows = job.table(path, _LIAR_PLUS if path.stem.endswith("2") else _LIAR).to_pylist()
        ids = _add(job, rows, "statement", lambda row: f"liar:{row['id'].removesuffix('.json')}")
        job.add_split((story, _LIAR_SIDES[path.stem.lower().rstrip("2")]) for story in ids)


def read_isot(job: Job) -> None:
    if not (paths := job.find("true.csv", "fake.csv")):
        raise job.not_found("True.csv and Fake.csv")
    job.begin(ISOT)
    for path in paths:
        label = "fake" if path.stem.lower() == "fake" else "real"
        rows = [row | {"label": label} for row in job.table(path, _ISOT).to_pylist()]
        _add(job, rows, "article", lambda r: content_id("isot", r["title"] or "", r["text"] or ""))


def read_fa_kes(job: Job) -> None:
    if not (paths := job.files("*.csv", "*.xlsx")):
        raise job.not_found("FA-KES-Dataset.csv")
    job.begin(FA_KES)
    for path in paths:
        rows = job.table(path, _FA_KES, "month-first").to_pylist()
        _add(job, rows, "article", lambda row: f"fa-kes:{row['id']}")


def read_horne(job: Job) -> None:
    parts: dict[str, list[Path]] = {}
    for path in job.find("*.txt"):
        if (path := path.absolute()).parent.name in ("Fake", "Real", "Satire"):
            part = "buzzfeed" if "buzzfeed" in path.parent.parent.name.lower() else "random"
            parts.setdefault(part, []).append(path)
    if not parts:
        raise job.not_found("text files in folders called Fake, Real and Satire")
    for part, paths in parts.items():
        job.begin(Published(f"horne-{part}", f"Horne and Adali's political news ({part})", *_HORNE))
        rows = []
        for path in paths:
            label, title = path.parent.name.lower(), Path(f"{path.parent}_titles", path.name)
            rows.append({
                "id": f"horne:{part}/{label}/{path.stem}",
                "label": label,
                "title": _horne_text(job, title) if title.is_file() else None,
                "text": _horne_text(job, path),
            })  # fmt: skip
        _add(job, rows, "article", lambda row: row["id"])


def _horne_text(job: Job, path: Path) -> str | None:
    content = job.read(path)
    try:
        text = content.decode("utf-8-sig")
    except UnicodeError:  # the set mixes the two
        job.count("files read as Windows-1252")
        text = content.decode("cp1252", "replace")
    return text.replace("\r\n", "\n").strip() or None
