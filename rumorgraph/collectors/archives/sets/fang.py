"""FANG: news, sources and users, joined by edges that come without their posts."""

from pathlib import Path

import pyarrow as pa

from rumorgraph.collectors.archives.job import Job, Published
from rumorgraph.collectors.archives.sets.articles import TweetIds, news_id
from rumorgraph.schema.table import TEXT
from rumorgraph.tabular import Column, Layout

FANG = Published(
    "fang",
    "FANG",
    'Nguyen, Sugiyama, Nakov, Kan, "FANG: Leveraging Social Context for Fake News Detection Using '
    'Graph Representation", CIKM 2020',
    "none stated",
    2020,
)
_ID = Column("id", required=True)
_NEWS = Layout.of(
    id=_ID, label=Column(required=True, choices={"fake": "fake", "real": "real"}), title=Column()
)
_EDGES = Layout.of(source=_ID, target=_ID, value=Column("number"))
_STANCES = ("report", "support_neutral", "support_negative", "deny")
_TIES = {
    "source_publication": "publishes",
    "source_citation": "cites",
    "user_relationships": "knows",
}


def read(job: Job) -> None:
    graphs, indexes = job.find("news_info.tsv"), job.find("fang_fake.csv", "fang_real.csv")
    if not graphs and not indexes:
        raise job.not_found("news_graph/news_info.tsv, or fang_fake.csv and fang_real.csv")
    job.begin(FANG)
    stories, labels = {}, []
    for path in graphs:
        for row in job.table(path, _NEWS).to_pylist():
            story = _entity(row["id"])
            stories[story] = {"story_id": story, "kind": "article", "title": row["title"]}
            labels.append((story, row["label"]))
        _read_graph(job, path.parent)
    tweet_ids = TweetIds(job)
    for path in indexes:  # second, because their titles are as written
        listed = {story["story_id"]: story for story in tweet_ids.read_index(path, "fang")}
        stories |= listed
        labels += [(story, path.stem[-4:].lower()) for story in listed]
    tweet_ids.finish()
    job.add_stories(list(stories.values()))
    job.add_labels("veracity", labels)


def _entity(name: str) -> str:
    return news_id(name[5:], "fang") if name.startswith("news_") else f"fang:{name}"


def _read_graph(job: Job, folder: Path) -> None:
    if (path := folder / "entities.txt").is_file():
        users = [_entity(name) for name in job.text(path).split() if name.startswith("user_")]
        job.add("users", pa.table({"user_id": pa.array(users, TEXT)}))
    for name in (*_STANCES, *_TIES):
        if (path := folder / f"{name}.tsv").is_file():
            _read_edges(job, path, name)
    for path in sorted(folder.glob("train_test_*.json")):
        listed = job.json(path, dict[str, list[str]])
        sides = [
            (_entity(n), side) for side in ("train", "val", "test") for n in listed.get(side, ())
        ]
        job.add_split(sides, f"train{path.stem.rpartition('_')[2]}")


def _read_edges(job: Job, path: Path, name: str) -> None:
    lines = job.table(path, _EDGES).drop("line")
    distinct = lines.group_by(lines.column_names, use_threads=False).aggregate([])
    job.count("repeated lines dropped", len(lines) - len(distinct))
    pairs = distinct.group_by(["source", "target"], use_threads=False).aggregate(
        [("value", "min"), ([], "count_all")]
    )
    edges = {
        f"{end}_id": pa.array(map(_entity, pairs[end].to_pylist()), TEXT)
        for end in ("source", "target")
    }
    if name in _STANCES:
        job.count(
            "later posts of a user on a story added to the weight", len(distinct) - len(pairs)
        )
        edges |= {"weight": pairs["count_all"], "delay": pairs["value_min"]}
    else:
        edges["weight"] = pairs["value_min"]
    job.add_edges(_TIES.get(name, name), pa.table(edges))
