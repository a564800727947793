import pyarrow as pa
import pytest

from rumorgraph.builders.content.knowledge.reference import read_triples
from rumorgraph.errors import InputError
from rumorgraph.graphs.checking import FACTS, Checker

PEOPLE = range(12)
REFERENCE = [
    *((f"p{n}", "born in", f"city{n}", False) for n in PEOPLE),
    *((f"city{n}", "in", f"land{n}", False) for n in PEOPLE),
    *((f"p{n}", "citizen of", f"land{n}", False) for n in PEOPLE if n > 3),
    ("p4", "citizen of", "land5", False),
    ("p0", "own", "city1", True),
]


def facts(rows):
    return pa.Table.from_pylist([dict(zip(FACTS.names, row, strict=True)) for row in rows], FACTS)


@pytest.fixture(scope="module")
def checker():
    return Checker(facts(REFERENCE))


@pytest.mark.parametrize(
    ("triple", "known", "contradicted", "score", "evidence"),
    [
        (("p0", "born in", "city0", False), True, False, 1, "p0 -born in-> city0"),
        (("p0", "born in", "city0", True), False, True, 0, "p0 -born in-> city0"),
        (("p0", "born in", "city1", False), False, True, 0, "p0 -born in-> city0"),
        (("p0", "born in", "city1", True), True, False, 1, "p0 -born in-> city0"),
        (("p0", "own", "city1", False), False, True, 0, "p0 -not own-> city1"),
        (("p0", "born in", "land0", False), False, False, 0, "p0 -born in-> city0 -in-> land0"),
        (
            ("p0", "citizen of", "land0", False),
            False,
            False,
            8 / 17,
            "p0 -born in-> city0 -in-> land0",
        ),
        (("p5", "citizen of", "land9", False), False, False, 0, None),
        (("p0", "born in", "an unknown name", False), False, False, 0, None),
        (("nobody", "saw", "nothing", True), False, False, 0, None),
    ],
)
def test_verdicts(checker, triple, known, contradicted, score, evidence):
    (found,) = checker.check(facts([triple])).to_pylist()
    assert list(found.values()) == [known, contradicted, pytest.approx(score, abs=1e-5), evidence]


def test_nothing_is_known_of_an_empty_reference():
    assert Checker(facts([])).check(facts(REFERENCE[:1]))["known"].to_pylist() == [False]
    assert not len(Checker(facts(REFERENCE)).check(facts([])))


def test_too_few_examples_are_refused(checker):
    with pytest.raises(InputError, match="needs 20 true and 20 false"):
        checker.learn(facts(REFERENCE))


@pytest.mark.parametrize(
    "content",
    [
        "Ann Lee\tborn in\tParis, Texas\nBo\tnot owns\tAcme\n",
        '\ufeffSubject,Predicate,Object\r\nAnn Lee,was born in,"Paris, Texas"\r\nBo,not owns,Acme',
        "My facts;;\n\nTail;HEAD;relation;label\n"
        "Paris, Texas;ann_lee;bornIn;TRUE\n;;\nAcme;Bo;owns;0",
    ],
)
def test_files_as_people_save_them(tmp_path, content):
    (tmp_path / "facts").write_text(content, newline="")
    expected = [("ann lee", "born in", "paris, texas", False), ("bo", "owns", "acme", True)]
    assert read_triples(tmp_path / "facts") == facts(expected)


def test_an_accent_is_one_however_it_is_encoded(tmp_path):
    (tmp_path / "facts").write_text("Mu\u0308ller,knows,M\xfcller", "utf-8")
    assert read_triples(tmp_path / "facts") == facts([("m\xfcller", "knows", "m\xfcller", False)])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a,b,c\nd,e\n", "line 2"),
        (b"a,b,c,d\n", "line 1"),
        (b"predicate,object,label\nowns,Acme,true\n", "has the header predicate, object, label"),
        (b"subject,predicate,object\n", "no triples"),
        (b"a,b,\xff\n", "UTF-8"),
    ],
)
def test_bad_files(tmp_path, content, message):
    (tmp_path / "facts").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_triples(tmp_path / "facts")
