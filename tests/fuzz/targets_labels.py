"""Ratings, review files and files of triples."""

import random
import re
import tempfile
from functools import cache
from pathlib import Path

from rumorgraph.builders.content.knowledge.reference import read_triples
from rumorgraph.labelers import Verdict, normalize_verdict
from rumorgraph.labelers.review.answers import read_answers
from rumorgraph.labelers.review.sheet import read_sheet, write_sheet
from rumorgraph.labelers.verdicts.verdict import TRUTHFUL, UNTRUTHFUL
from rumorgraph.labelers.verdicts.vocabulary import languages
from rumorgraph.recipe.labels import LabelSettings
from rumorgraph.store.sql import database
from tests.fuzz import Target

RATINGS = (
    "Mostly true",
    "This claim is not entirely correct.",
    "Verdict: False. The video is from 2015!",
    "Verdadero, pero… (no es cierto)",
    "There is no evidence that it is true\0https://www.snopes.com/a",
    "Это не правда; 部分錯誤 - غير صحيح",
)
MARKS = (". ", ", ", ": ", "!", " - ", "(", ")", "?", "\n", "_", "“", "…")


def rating(data):
    text, _, publisher = data.decode(errors="replace").partition("\0")
    verdict = normalize_verdict(text, publisher)
    assert verdict in (*Verdict, None)
    if len(text) < 1000:
        same = [re.sub("[a-z]+", lambda word: word[0].upper(), text), f" {text} ", f'"{text}"']
        same += [f"{text}.", f"{text}!", text.replace(" ", "  "), text.replace(" ", "\xa0")]
        for other in same:
            assert normalize_verdict(other, publisher) == verdict, other


def phrase(data):
    """The bytes choose a language and some of its entries, which a negation then joins."""
    chance = random.Random(data)
    language = chance.choice(languages())
    negations = [word for word, role in language.particles.items() if role == "not"]
    others = [word for word in language.particles if word not in negations]
    words = chance.choices(list(language.terms), k=chance.choice((1, 1, 2)))
    words += chance.choices(others, k=chance.randrange(4)) if others else []
    chance.shuffle(words)
    verdict = normalize_verdict(" ".join(words))
    assert normalize_verdict(" ".join(words).upper() + "!") == verdict
    if negations and verdict in TRUTHFUL:
        words.insert(chance.randrange(len(words) + 1), chance.choice(negations))
        assert normalize_verdict(" ".join(words)) not in TRUTHFUL, words
        marked = "".join(word + chance.choice((" ", " ", *MARKS)) for word in words)
        assert normalize_verdict(marked) not in TRUTHFUL, marked
    elif negations and verdict in UNTRUTHFUL:
        words.insert(0, chance.choice(negations))
        assert normalize_verdict(" ".join(words)) not in UNTRUTHFUL, words


@cache
def workspace():
    db = database()
    db.execute("""
        CREATE TABLE stories AS SELECT unnest(['web:a', 'web:b']) AS story_id;
        CREATE TABLE appearances AS FROM stories;
        CREATE TABLE sampled_labels AS SELECT 's' AS sample_id, 'web:b' AS story_id
    """)
    return db


def review_file(data):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "review.csv")
        # Whatever a story says comes back as one cell, which no spreadsheet would run.
        columns = ["story_id", "decision", "text"]
        write_sheet(path, columns, [{"story_id": "a", "text": data.decode(errors="replace")}])
        (row,) = read_sheet(path, columns).rows.to_pylist()
        assert row["decision"] is None
        assert not (row["text"] or "").startswith(tuple("=+-@"))
        path.write_bytes(data)
        answers = read_answers(workspace(), [path], None, LabelSettings())
    for answer in (*answers.decisions.values(), *answers.sampled.values()):
        assert answer["label"] in ("true", "false", "none", "withdraw")


def triples_file(data):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "facts.csv").write_bytes(data)
        facts = read_triples(Path(folder, "facts.csv"))
    assert len(facts) and not any(column.null_count for column in facts.columns)


def vocabulary():
    entries = (entry for each in languages()[:25] for entry in (*each.terms, *each.particles))
    return tuple(f"{word} ".encode() for word in (*list(entries)[::12], "not", "true", *MARKS))


TABLE_WORDS = (b'"', b",", b";", b"\t", b"\r\n", b"\xef\xbb\xbf", b"sep=;\n", b"\0", b"=", b"not ")
REVIEWS = (
    b'story_id,decision,reviewer,note\nweb:a,TRUE,Ann,"a, b"\nweb:b,,,\n',
    b"Mine\n\nStory ID;Decision;sample_id;evidence\r\nweb:b;FALSCH;s;\r\nweb:a;withdraw;;r1\r\n",
)
TRIPLES = (b"Ann Lee\tborn in\tParis\n", b'tail;head;relation;label\n"A; B";c;not_owns;0\n')

TARGETS = {
    "rating": Target(rating, lambda: map(str.encode, RATINGS), allowed=(), words=vocabulary()),
    "phrase": Target(phrase, lambda: [b"any bytes"], allowed=()),
    "review": Target(review_file, lambda: REVIEWS, words=TABLE_WORDS),
    "triples": Target(triples_file, lambda: TRIPLES, words=TABLE_WORDS),
}
