"""How much of the saved fact-check pages is read, and how often an article is taken for a wall."""

import csv
import json
import re
from collections import Counter
from collections.abc import Iterator
from datetime import date

from benchmarks.data import real_data
from rumorgraph.collectors.factchecks.pages import page_rulings
from rumorgraph.collectors.factchecks.ruling import Ruling
from rumorgraph.collectors.stories.walls import MIN_ARTICLE, wall
from rumorgraph.collectors.web.parsing import parse_html

ARTICLES = {
    ("isot-sample", "True.csv"): ("title", "text"),
    ("isot-sample", "Fake.csv"): ("title", "text"),
    ("fnc-1", "train_bodies.csv"): ("", "articleBody"),
    ("fnc-1", "competition_test_bodies.csv"): ("", "articleBody"),
    ("misinfotext", "snopes_checked_v02.csv"): (
        "article_title_phase2",
        "original_article_text_phase2",
    ),
}


def saved_pages() -> dict[str, list[Ruling]]:
    folder = real_data("facts/factcheck-pages")
    return {
        path.relative_to(folder).as_posix(): page_rulings(parse_html(path.read_bytes()), None)
        for path in sorted(folder.glob("pages/*/*.html"))
    }


def markup_scores(pages: dict[str, list[Ruling]]) -> Counter[str]:
    """Against the ClaimReview objects that the set lists for its pages."""
    right: Counter[str] = Counter()
    listed = real_data("facts/factcheck-pages") / "claimreview-jsonld.jsonl"
    for line in map(json.loads, listed.read_bytes().splitlines()):
        review, (ruling,) = line["claimreview"], pages[line["file"]]
        item = review["itemReviewed"]
        named = [one["url"] for one in [*item.get("appearance", []), item] if "url" in one]
        right["pages"] += 1
        right["claim"] += _letters(ruling.claim) == _letters("".join(review["claimReviewed"]))
        right["rating"] += _letters(ruling.rating) == _letters(
            review["reviewRating"]["alternateName"]
        )
        right["appearances"] += ruling.appearances == named
        if found := ruling.published_at:  # in UTC, which can be the next day
            day = date.fromisoformat(review.get("datePublished", str(found))[:10])
            right["date"] += abs((found.date() - day).days) <= 1
    return right


def articles() -> Iterator[tuple[str, str]]:
    csv.field_size_limit(1 << 24)
    for (name, file), (title, text) in ARTICLES.items():
        with (real_data(f"facts/{name}") / file).open(encoding="utf-8", errors="replace") as rows:
            yield from ((row.get(title, ""), row[text]) for row in csv.DictReader(rows))


def wall_counts() -> Counter[str | None]:
    return Counter(wall([title], text, text) for title, text in articles() if text[MIN_ARTICLE:])


def _letters(text: str | None) -> str:
    return re.sub(r"&#?\w+;|\W", "", text or "")


def main() -> None:
    pages = saved_pages()
    print(f"{len(pages)} pages read, {sum(map(bool, pages.values()))} with rulings")
    print("With ClaimReview:", dict(markup_scores(pages)))
    for site in ("politifact", "snopes"):
        rulings = [one for name, found in pages.items() if site in name for one in found]
        whole = sum(all((one.claim, one.rating, one.published_at, one.url)) for one in rulings)
        print(f"{site}: {len(rulings)} rulings, {whole} with claim, rating, date and address")
    counts = wall_counts()
    print(f"Articles taken for walls: {counts.total() - counts[None]} of {counts.total():,}")


if __name__ == "__main__":
    main()
