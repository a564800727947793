"""Generated claims, each with one article.

Claims draw their words from real claims, and a tenth reword an earlier one. Articles are sentences
of real news in random order.
"""

import random
import re
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

from benchmarks.data import real_data
from benchmarks.labelling import sets
from benchmarks.measure import process
from rumorgraph import Workspace
from rumorgraph.store.sql import arrow

SENTENCES = 25  # of an article: about 3,500 characters
CITED_SHARE = 0.2  # of the articles, which models have to read; a fact-check names the others

_RATINGS = {
    "False": 55,
    "Misleading": 12,
    "Missing context": 8,
    "True": 6,
    "Mostly true": 3,
    "": 16,
}
_START = datetime(2017, 1, 1, tzinfo=UTC)
_BATCH = 10_000


def articles() -> list[str]:
    (path,) = real_data("facts/fnc-1").glob("**/train_bodies.csv")
    return [row["articleBody"] for row in sets.rows(path)]


def add_claims(folder: Path, count: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "rumorgraph.toml").touch()
    workspace = Workspace(folder)
    first = workspace.sql("SELECT count(*) AS n FROM claims")[0]["n"]
    chance = random.Random(first)
    words = _words()
    sentences = [
        s for text in articles() for s in re.split(r"(?<=\.)\s+", text) if 40 < len(s) < 400
    ]
    texts: list[str] = []

    def claim() -> str:
        if texts and chance.random() < 0.1:
            return " ".join([*chance.choice(texts).split()[2:], *chance.choices(words, k=2)])
        name = "".join(chance.choices("abcdefghijklmnopqrstuvwxyz", k=6)).title()
        return " ".join([name, *chance.choices(words, k=chance.randint(8, 26))])

    def rows(number: int) -> dict[str, dict[str, object]]:
        texts.append(claim())
        (rating,) = chance.choices(list(_RATINGS), list(_RATINGS.values()))
        day, checker = (
            _START + timedelta(chance.uniform(0, 3000)),
            int(chance.paretovariate(0.5)) % 200,
        )
        about, story = {"claim_id": f"claim:{number}"}, {"story_id": f"web:{number}"}
        url = f"https://www.news{chance.randrange(5000)}.com/{day:%Y/%m}/a-story-{number}?utm_source=x"
        return {
            "claims": about | {"text": texts[-1]},
            "factchecks": about | {
                "factcheck_id": f"check:{number}",
                "url": f"https://checker{checker}.org/{day:%Y/%m}/a-ruling-{number}",
                "publisher": f"checker{checker}.org",
                "rating": rating or f"False. {chance.choice(sentences)}",
                "published_at": day,
            },
            "appearances": about | story | {
                "url": url, "role": "cited" if chance.random() < CITED_SHARE else "appearance"
            },
            "stories": story | {
                "url": url,
                "title": " ".join(texts[-1].split()[:12]),
                "text": " ".join(chance.choices(sentences, k=SENTENCES)),
                "published_at": day - timedelta(2),
            },
        }  # fmt: skip

    for start in range(first, first + count, 10 * _BATCH):
        with workspace.store.transaction("generate") as change:
            for low in range(start, min(start + 10 * _BATCH, first + count), _BATCH):
                made = list(map(rows, range(low, min(low + _BATCH, first + count))))
                for name in made[0]:
                    change.observe(name, [each[name] for each in made])


def reword_posts(folder: Path, one_in: int) -> None:
    """The sandbox's posts repeat a few texts. This gives some, or all, words of their own."""
    store, chance, words = Workspace(folder).store, random.Random(one_in), _words()
    with store.reading() as db, store.transaction("generate") as change:
        query = "SELECT post_id FROM posts WHERE text IS NOT NULL AND hash(post_id) % ? = 0"
        posts = arrow(db, query, [one_in])
        texts = [" ".join(chance.choices(words, k=chance.randint(5, 35))) for _ in posts["post_id"]]
        change.observe("posts", posts.append_column("text", [texts]))


def generate(job: str, folder: Path, number: int) -> None:
    """Call a function of this module in a process of its own, whose memory no run inherits."""
    process(sys.executable, "-m", "benchmarks.labelling.worlds", job, folder, number)


def _words() -> list[str]:
    return [word for claim, _ in sets.checkthat_claims() for word in claim.split()]


if __name__ == "__main__":
    {"add_claims": add_claims, "reword_posts": reword_posts}[sys.argv[1]](
        Path(sys.argv[2]), int(sys.argv[3])
    )
