"""Emergent and FNC-1: articles, each marked for its stance towards a claim."""

from collections import defaultdict
from collections.abc import Iterable

from rumorgraph.collectors.archives.job import BASIS, Job, Published
from rumorgraph.collectors.factchecks.ruling import claim_id
from rumorgraph.schema.ids import content_id
from rumorgraph.tabular import Column, Layout

EMERGENT = Published(
    "emergent",
    "Emergent",
    'Ferreira, Vlachos, "Emergent: a novel data-set for stance classification", NAACL 2016. '
    "Labels by the journalists of Craig Silverman's Emergent project",
    "none stated",
    2016,
)
FNC1 = Published(
    "fnc1",
    "Fake News Challenge, stage 1",
    "Pomerleau, Rao and others, Fake News Challenge, 2017",
    "none stated",
    2017,
)

_RELATIONS = {
    "for": "supports", "against": "denies", "observing": "discusses", "ignoring": "unrelated",
    "agree": "supports", "disagree": "denies", "discuss": "discusses", "unrelated": "unrelated",
}  # fmt: skip
_STANCES = {stance: stance for stance in _RELATIONS}
_EMERGENT = Layout({
    "claim": Column("text", "claimHeadline", required=True),
    "article": Column("id", "articleId", required=True),
    "title": Column("text", "articleHeadline"),
    "stance": Column("word", "articleHeadlineStance", required=True, choices=_STANCES),
    "url": Column("url", lenient=True),
    "rating": Column("word", "claimTruth"),
})  # fmt: skip
_BODIES = Layout({"body_id": Column("id", required=True), "text": Column("text", "articleBody")})
_HEADLINES = Layout({
    "headline": Column(required=True),
    "body_id": Column("id", required=True),
    "stance": Column(required=True, choices=_STANCES),
})  # fmt: skip


def read_emergent(job: Job) -> None:
    if not (paths := job.find("url-versions*.csv", "edata*.csv")):
        raise job.not_found("url-versions-2015-06-14-clean.csv or edata_all.csv")
    job.begin(EMERGENT)
    stories: dict[str, dict[str, str]] = defaultdict(dict)
    marks: dict[tuple[str, str, str], None] = {}  # the files overlap, so each row is taken once
    ratings: dict[tuple[str, str], None] = {}
    for path in paths:
        rows = job.table(path, _EMERGENT).to_pylist()
        ids = [f"emergent:{row['article']}" for row in rows]
        for story, row in zip(ids, rows, strict=True):
            stories[story] |= {name: row[name] for name in ("title", "url") if row[name]}
            marks[row["claim"], story, row["stance"]] = None
            if row["rating"]:
                ratings[claim_id(row["claim"]), row["rating"]] = None
        if (side := path.stem.rpartition("-")[2]) in ("train", "test"):
            job.add_split((story, side) for story in ids)
    job.add_stories(
        [row | {"story_id": story, "kind": "article"} for story, row in stories.items()]
    )
    _add_links(job, marks)
    job.add("factchecks", [
        {"factcheck_id": content_id("check", "emergent", claim, rating), "claim_id": claim}
        | {"rating": rating, "publisher": "emergent.info", "source": "emergent"}
        for claim, rating in ratings
    ])  # fmt: skip


def read_fnc1(job: Job) -> None:
    paths = [p for p in job.find("*_stances.csv") if p.with_name(_bodies(p.name)).is_file()]
    if not paths:
        raise job.not_found("pairs of files such as train_stances.csv and train_bodies.csv")
    job.begin(FNC1)
    marks = []
    for path in paths:
        bodies = job.table(path.with_name(_bodies(path.name)), _BODIES).to_pylist()
        texts = {f"fnc1:{row['body_id']}": row["text"] for row in bodies}
        job.add_stories([{"story_id": s, "kind": "article", "text": t} for s, t in texts.items()])
        job.add_split((story, "test" if "test" in path.name else "train") for story in texts)
        for row in job.table(path, _HEADLINES).to_pylist():
            if (story := f"fnc1:{row['body_id']}") in texts:
                marks.append((row["headline"], story, row["stance"]))
            else:
                job.count("pairs without a body dropped")
    _add_links(job, marks)


def _bodies(stances: str) -> str:
    return stances[: -len("stances.csv")] + "bodies.csv"


def _add_links(job: Job, marks: Iterable[tuple[str, str, str]]) -> None:
    """Add claims and links from (claim's text, story, stance)."""
    ids: dict[str, str] = {}
    stances = defaultdict(list)
    for text, story, stance in marks:
        stances[ids.get(text) or ids.setdefault(text, claim_id(text)), story].append(stance)
    links = []
    for (claim, story), given in stances.items():
        if len(set(given)) > 1:
            job.count("pairs given two stances dropped", len(given))
            continue
        job.count("repeated pairs dropped", len(given) - 1)
        links.append(
            {"claim_id": claim, "story_id": story, "relation": _RELATIONS[given[0]]}
            | {"method": BASIS, "reason": given[0]}
        )
    job.count("claims that differ only in case or quotes merged", len(ids) - len({*ids.values()}))
    job.add("claims", [{"claim_id": claim, "text": text} for text, claim in ids.items()])
    job.add("given_links", links)
