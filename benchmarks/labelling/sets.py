"""Readers of the public sets that labelling is measured on."""

import csv
import json
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from benchmarks.data import real_data
from rumorgraph.urls import story_id

csv.field_size_limit(1 << 24)


class Example(NamedTuple):
    claim: str
    title: str
    text: str
    relation: str


class Cited(NamedTuple):
    example: Example
    url: str
    rating: str
    factcheck: str


def rows(path: Path, delimiter: str = ",") -> list[dict[str, str]]:
    with path.open(encoding="utf-8", errors="replace", newline="") as file:
        return list(csv.DictReader(file, delimiter=delimiter))


def checkthat_claims() -> list[tuple[str, str]]:
    """Each claim with its fact-check's title. A claim's id is its place in the list."""
    found = rows(real_data("facts/checkthat2020") / "v3.0" / "verified_claims.docs.tsv", "\t")
    assert [int(row[""]) for row in found] == list(range(len(found)))
    return [(row["vclaim"], row["title"]) for row in found]


def checkthat_copies() -> list[set[int]]:
    """For each claim, those that differ from it only in punctuation, itself among them."""
    texts = [_letters(claim) for claim, _ in checkthat_claims()]
    copies = defaultdict(set)
    for row, text in enumerate(texts):
        copies[text].add(row)
    return [copies[text] for text in texts]


def checkthat_tweets(split: str) -> list[tuple[str, set[int]]]:
    """Each judged tweet with its right claims."""
    folder = real_data("facts/checkthat2020") / ("" if split == "test" else f"v3.0/{split}")
    right = defaultdict(set)
    for line in (folder / "tweet-vclaim-pairs.qrels").read_text().splitlines():
        tweet, _, claim, _ = line.split()
        right[tweet].add(int(claim))
    tweets = rows(folder / "tweets.queries.tsv", "\t")
    return [(row["tweet_content"], right[row[""]]) for row in tweets if row[""] in right]


def emergent(split: str) -> list[Example]:
    relations = {"for": "supports", "against": "denies", "observing": "discusses"}
    path = real_data("facts/emergent") / f"url-versions-2015-06-14-clean-{split}.csv"
    return [
        Example(row["claimHeadline"], row["articleHeadline"], "", relations[stance])
        for row in rows(path)
        for stance in [row["articleHeadlineStance"]]
    ]


def fnc(split: str = "competition_test") -> list[Example]:
    """Headlines as claims and bodies as stories, less the headlines of Emergent's training set."""
    relations = {"agree": "supports", "disagree": "denies", "discuss": "discusses"}
    folder = real_data("facts/fnc-1")
    bodies = {row["Body ID"]: row["articleBody"] for row in rows(folder / f"{split}_bodies.csv")}
    seen = {_letters(text) for known in emergent("train") for text in (known.claim, known.title)}
    return [
        Example(row["Headline"], "", bodies[row["Body ID"]], relations.get(stance, "unrelated"))
        for row in rows(folder / f"{split}_stances.csv")
        for stance in [row["Stance"]]
        if _letters(row["Headline"]) not in seen
    ]


def misinfotext() -> list[Cited]:
    """The pages that Snopes links to, where the set's two main annotators agree on them."""
    relations = {"right": "supports", "debunking": "denies"}
    return [
        Cited(
            Example(
                row["article_claim_phase1"],
                row["article_title_phase2"],
                row["original_article_text_phase2"],
                relations.get(label, label),
            ),
            row["article_origin_url_phase1"],
            row["fact_rating_phase1"],
            row["snopes_url_phase1"],
        )
        for row in rows(real_data("facts/misinfotext") / "snopes_checked_v02.csv")
        if (label := row["Jerry-label"].strip().lower()) == row["Jill-label"].strip().lower()
    ]


def averitec_evidence() -> list[Cited]:
    """Passages that annotators copied from sources to refute a claim, less the claim's origin."""
    claims = json.loads(next(real_data("facts/averitec").rglob("dev.json")).read_bytes())
    return [
        Cited(
            Example(claim["claim"], "", answer["answer"], "evidence"),
            answer["source_url"],
            claim["label"],
            claim["fact_checking_article"],
        )
        for claim in claims
        if claim["label"] == "Refuted"
        for question in claim["questions"]
        for answer in question["answers"]
        if answer["answer_type"] == "Extractive"
        and answer["source_url"].startswith("http")
        and story_id(answer["source_url"]) != story_id(claim["original_claim_url"] or "")
    ]


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))
