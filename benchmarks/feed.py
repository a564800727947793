"""Imports a simulated ClaimReview feed: `python -m benchmarks.feed [MEGABYTES ...]`.

Its records are invented, all distinct, and cite real URLs. They are about half the size of the
Data Commons feed's, so there are twice as many in a megabyte. Peak memory is that of the largest
process.
"""

import json
import random
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.data import real_urls
from benchmarks.measure import rumorgraph

MOST_SECONDS, MOST_MB = 20, 500
VOCABULARY = """minister vaccine flood video shows photo election tax border police river über niño
    сказал वीडियो school million banned secretly new old price doctor army bank"""
WORDS = VOCABULARY.split()
RATINGS = ("False", "Falso", "Mostly true", "Misleading", "Pants on Fire", "Engañoso")


def element(number: int, draw: random.Random, urls: list[str]) -> dict[str, object]:
    site = f"https://www.checker{number % 300}.example"
    day = f"20{draw.randrange(16, 27)}-{draw.randrange(1, 13):02}-{draw.randrange(1, 29):02}"
    url = f"{site}/{day[:4]}/check-{number}"
    appearances = [
        {"@type": "CreativeWork", "url": draw.choice(urls).replace("1", str(number), 1)}
        for _ in range(draw.choice((0, 0, 1, 1, 2, 4)))
    ]
    review = {
        "@context": "http://schema.org",
        "@type": "ClaimReview",
        "author": {"@type": "Organization", "name": "A checker", "url": site},
        "claimReviewed": f"{' '.join(draw.choices(WORDS, k=20))} {number}",
        "datePublished": day,
        "itemReviewed": {
            "@type": "Claim",
            "appearance": appearances,
            "author": {"@type": "Person", "name": "Social media users"},
            "datePublished": day,
        },
        "reviewRating": {"@type": "Rating", "alternateName": draw.choice(RATINGS)},
        "sdPublisher": {"@type": "Organization", "name": "A feed", "url": "https://feed.example"},
        "url": url,
    }
    created = f"{day}T15:11:25.619782+00:00"
    return {"@type": "DataFeedItem", "dateCreated": created, "item": [review], "url": url}


def write_feed(path: Path, megabytes: int) -> int:
    draw, urls, count = random.Random(0), real_urls(), 0
    with path.open("wb") as file:
        file.write(b'{"@context": "http://schema.org", "@type": "DataFeed", "dataFeedElement": [')
        while file.tell() < megabytes * 1e6:
            file.write(b",\n" * bool(count) + json.dumps(element(count, draw, urls)).encode())
            count += 1
        file.write(b"]}")
    return count


def main() -> None:
    for megabytes in map(int, sys.argv[1:] or (20, 200)):
        with TemporaryDirectory() as scratch:
            feed = Path(scratch, "feed.json")
            count = write_feed(feed, megabytes)
            taken = rumorgraph("-C", Path(scratch, "w"), "import", "claimreview", feed, "--json")
            assert json.loads(taken.stdout)["tables"]["factchecks"] == count
            print(f"{megabytes:4} MB  {count:8,} rulings  {taken}")
            if megabytes <= 200 and (taken.seconds > MOST_SECONDS or taken.peak_mb > MOST_MB):
                raise SystemExit(f"That is over the bar of {MOST_SECONDS} s and {MOST_MB} MB.")


if __name__ == "__main__":
    main()
