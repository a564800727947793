import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rumorgraph.labelers import Verdict, normalize_verdict
from rumorgraph.labelers.verdicts.vocabulary import languages
from rumorgraph.recipe.labels import LabelSettings

READINGS = {
    "true": ["True", " TRUE. ", "Verdadeiro", "DOĞRU", "Pravda", "صحيح", "正確", "사실",
             "This claim is correct.", "Verdict: True", "Correct Attribution",
             "Correct. The figure comes from the 2019 census."],
    "mostly_true": ["mostly-true", "Mostly_True", "Verdadero, pero…", "Plutôt vrai", "대체로 사실",
                    "Größtenteils richtig", "One Pinocchio"],
    "mixed": ["Half True", "Partly false", "Not entirely true", "Missing context", "Mixture",
              "True but misleading", "Pas tout à fait vrai", "Teilweise falsch", "部分錯誤",
              "True. Misleading."],
    "mostly_false": ["Mostly false", "barely-true", "Misleading", "Engañoso", "Three Pinocchios",
                     "Eher falsch", "भ्रामक"],
    "false": ["False", "Pants on Fire!", "pants-fire", "Not true", "This isn’t true.", "YANLIŞ",
              "No es cierto", "Não é verdade", "Das stimmt nicht", "Tidak benar", "غير صحيح",
              "Это не правда", "사실 아님", "ΨΕΥΔΕΣ", "Fałsz", "यह दावा गलत है", "Altered photo",
              "False. The video is from 2015 and shows a real storm.", "❌ Falso",
              "The photo has been digitally altered to add the flag."],
    "unverified": ["Unproven", "Not proven", "There is no evidence that it is true.", "Unbelegt"],
    "satire": ["Labeled Satire", "Sátira", "False - Satire"],
    None: ["", "???", "4", "Had One Shot", "quickmart_scam", "True or false?", "Is it true? No.",
           "Not false", "Not fake", "Not misleading", "Real photo", "Fact check", "True Detective",
           "Correct, but the figure is old.", "It is true that he left, not that he lied.",
           "The video is real. It was not filmed in Paris.", "Neither true nor false",
           "Was true", "正確。但是照片是舊的",
           "It would be wrong to call this a hoax", "true " * 2000],
}  # fmt: skip


@pytest.mark.parametrize(
    ("rating", "verdict"), [(r, v) for v, ratings in READINGS.items() for r in ratings],
    ids=lambda value: ascii(value)[:40],
)  # fmt: skip
def test_ratings(rating, verdict):
    assert normalize_verdict(rating) == verdict


@pytest.mark.parametrize("publisher", ["snopes.com", "https://www.Snopes.com/a/b", "Snopes"])
def test_a_publishers_own_scale_comes_first(publisher):
    assert normalize_verdict("Legend") is Verdict.FALSE
    assert normalize_verdict("Legend", publisher) is Verdict.UNVERIFIED
    assert normalize_verdict("False", publisher) is Verdict.FALSE


def test_a_scale_holds_only_at_its_publisher():
    assert normalize_verdict("Very low", "climate.healthfeedback.org") is Verdict.FALSE
    assert normalize_verdict("Very low", "example.org") is None


def test_no_term_is_lost_to_a_clash_between_languages():
    for language in languages():
        assert {term: normalize_verdict(term) for term in language.terms} == language.terms


def test_a_negated_true_is_never_true_in_any_language():
    for language in languages():
        negations = [word for word, role in language.particles.items() if role == "not"]
        for term in (term for term, verdict in language.terms.items() if verdict == "true"):
            for rating in (f"{a} {b}" for n in negations for a, b in ((n, term), (term, n))):
                assert normalize_verdict(rating) not in ("true", "mostly_true"), rating


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.text(), st.text())
def test_any_text_gives_a_verdict_or_none(rating, publisher):
    assert normalize_verdict(rating, publisher) in (*Verdict, None)


def test_the_recipe_knows_every_verdict():
    classes = {verdict.value: "x" for verdict in Verdict}
    assert LabelSettings.parse({"classes": classes}, "").classes == classes


def test_importing_loads_nothing_heavy():
    code = "import sys, rumorgraph.labelers; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "pyarrow", "pydantic", "duckdb"} & set(loaded)
