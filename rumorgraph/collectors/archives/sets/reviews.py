"""Sets of fake reviews: Yelp's filtered ones, and Ott's deceptive hotel reviews."""

import re
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph.collectors.archives.job import BASIS, Job, Published, with_constants
from rumorgraph.schema.table import TEXT
from rumorgraph.tabular import Column, Layout
from rumorgraph.tabular.source import Source

OP_SPAM = Published(
    "op-spam",
    "Deceptive Opinion Spam Corpus v1.4",
    'Ott, Choi, Cardie, Hancock, "Finding Deceptive Opinion Spam by Any Stretch of the '
    'Imagination", ACL 2011; Ott, Cardie, Hancock, "Negative Deceptive Opinion Spam", NAACL 2013',
    "CC BY-NC-SA 3.0",
    2013,
)
_YELP_CITATION = (
    'Mukherjee, Venkataraman, Liu, Glance, "What Yelp Fake Review Filter Might Be Doing?", '
    'ICWSM 2013; Rayana, Akoglu, "Collective Opinion Spam Detection: Bridging Review Networks '
    'and Metadata", KDD 2015'
)
_ID = Column("id", required=True)
_METADATA = Layout.of(
    user=_ID,
    product=_ID,
    rating=Column("number"),
    label=Column(required=True, choices={"-1": "filtered", "1": "recommended"}),
    date=Column("time"),
    separator=" \t",
)


def read_yelp(job: Job) -> None:
    if not (paths := job.find("metadata", "metadata.gz", "metadata.txt")):
        raise job.not_found("a file called metadata, with user, product, rating, label and date")
    for path in paths:
        # Each set counts its users and products from 0, so the ids carry the set's name.
        places = re.findall(r"yelp[\W_]?(chi|nyc|zip)", str(path.absolute()).lower())
        if not places and not job.options.dataset:
            raise job.not_found("a folder called YelpChi, YelpNYC or YelpZip, or a --dataset name")
        name = "yelp" + "".join(places[-1:])
        job.begin(Published(name, name.title(), _YELP_CITATION, "none stated", 2015))
        _read_reviews(job, path, name if places else job.dataset)


def _read_reviews(job: Job, path: Path, name: str) -> None:
    rows = job.table(path, _METADATA)
    reviews = pa.array([f"{name}:review/{line:07}" for line in rows["line"].to_pylist()], TEXT)
    users, products = (
        pc.binary_join_element_wise(f"{name}:{column}/", rows[column], "")
        for column in ("user", "product")
    )
    posts = {
        "post_id": reviews,
        "user_id": users,
        "kind": pa.repeat("review", len(rows)),
        "rating": rows["rating"],
        "created_at": rows["date"],
        "text": _texts(job, path.parent, rows),
    }
    job.add("posts", pa.table(posts))
    job.add("users", pa.table({"user_id": users.unique()}))
    job.add("shares", pa.table({"story_id": products, "post_id": reviews}))
    job.add_stories([{"story_id": p, "kind": "product"} for p in products.unique().to_pylist()])
    labels = pa.table({"post_id": reviews, "label": rows["label"]})
    job.add("post_labels", with_constants(labels, dataset=job.dataset, task="spam", basis=BASIS))


def _texts(job: Job, folder: Path, rows: pa.Table) -> pa.Array:
    """From reviewContent, whose lines have a user, a product, a date and the text."""
    texts: dict[tuple[str, str], str] = {}
    for path in sorted(folder.glob("reviewContent*")):
        job.remember_file(path)
        with Source(path, job.options.reading()).seekable() as file:
            cells = (line.decode(errors="replace").split("\t", 3) for line in file)
            texts |= {(line[0], line[1]): line[3].strip() for line in cells if len(line) == 4}
    keys = zip(rows["user"].to_pylist(), rows["product"].to_pylist(), strict=True)
    found = pa.array(map(texts.get, keys), TEXT)
    job.count("reviews without a text, kept", found.null_count)
    return found


def read_op_spam(job: Job) -> None:
    """Each review is a story of its own: it has no author or date, and only its text is judged."""
    pattern = (
        r"(positive|negative)_polarity/(deceptive|truthful)_\w+/(fold\d)/[dt]_(\w+)_(\d+)\.txt$"
    )
    found = {p: m for p in job.find("*.txt") if (m := re.search(pattern, p.absolute().as_posix()))}
    if not found:
        raise job.not_found("positive_polarity/ and negative_polarity/")
    job.begin(OP_SPAM)
    posts, stories, labels, folds, hotels = [], [], {}, {}, {}
    for path, match in found.items():
        polarity, label, fold, hotel, number = match.groups()
        review = f"op-spam:{polarity}/{label}/{hotel}/{number}"
        both = {"post_id": review, "text": job.text(path).strip()}
        posts.append(both | {"kind": "review"})
        stories.append(both | {"story_id": review, "kind": "post", "topics": [polarity]})
        labels[review], folds[review], hotels[review] = label, fold, f"op-spam:{hotel}"
    job.add("posts", posts)
    job.add("shares", [{"story_id": review, "post_id": review} for review in labels])
    job.add_stories(stories)
    job.add_labels("deception", labels.items())
    job.add_events(hotels.items())
    for held_out in sorted(set(folds.values())):
        sides = (
            (review, "test" if fold == held_out else "train") for review, fold in folds.items()
        )
        job.add_split(sides, held_out)
