"""The words of ratings, by language, and the scales of single publishers."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files

from rumorgraph.labelers.verdicts.verdict import Verdict

# Accents that typists and feeds drop at will: Latin, Greek and Cyrillic, Hebrew points, Arabic
# vowels and hamza, and the Devanagari nukta. Other scripts' marks are part of the word.
_OPTIONAL = re.compile(
    "[\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u065f\u093c\u200b-\u200f\ufe0f\ufeff'’`]"
)
_SAME = str.maketrans({"ı": "i", "ł": "l", "đ": "d", "ø": "o", "ي": "ی", "ى": "ی", "ك": "ک"})


class _Kept(dict[int, int]):
    """For `translate`: letters, marks and digits stay, and all else is a space."""

    def __missing__(self, code: int) -> int:
        self[code] = code if unicodedata.category(chr(code))[0] in "LMN" else ord(" ")
        return self[code]


_KEPT = _Kept()


def fold(text: str) -> str:
    """The words of a text, without case, accents or punctuation."""
    text = _OPTIONAL.sub("", unicodedata.normalize("NFKD", text).casefold()).translate(_SAME)
    return " ".join(text.translate(_KEPT).split())


@dataclass(frozen=True)
class Language:
    terms: dict[str, Verdict]
    # Words that go with a term, by what they do: not, mostly, partly, fully, frame, thing, but.
    particles: dict[str, str]


@cache
def languages() -> list[Language]:
    loaded = []
    for path in sorted(files(__package__).joinpath("languages").iterdir(), key=str):
        for table in tomllib.loads(path.read_text("utf-8")).values():
            terms = {word: v for v in Verdict for word in _folded(table.pop(v.value, ""))}
            particles = {word: role for role, words in table.items() for word in _folded(words)}
            loaded.append(Language(terms, particles))
    return loaded


@cache
def languages_by_word() -> dict[str, list[Language]]:
    """For each word, the languages that have an entry that begins with it."""
    found: dict[str, list[Language]] = {}
    for language in languages():
        for word in {entry.split()[0] for entry in (*language.terms, *language.particles)}:
            found.setdefault(word, []).append(language)
    return found


@cache
def _scales() -> dict[str, dict[str, Verdict | None]]:
    scales: dict[str, dict[str, Verdict | None]] = {}
    text = files(__package__).joinpath("scales.toml").read_text("utf-8")
    for table in tomllib.loads(text).values():
        names = table.pop("names").split(",")
        scale = {
            word: None if verdict == "none" else Verdict(verdict)
            for verdict, words in table.items()
            for word in _folded(words)
        }
        scales |= {publisher_key(name): scale for name in names}
    return scales


def scale_of(publisher: str) -> dict[str, Verdict | None]:
    return next((_scales()[key] for key in publisher_keys(publisher) if key in _scales()), {})


def publisher_key(publisher: str) -> str:
    """One spelling for a site or a name: "https://www.Snopes.com/x" is "snopes.com"."""
    site = re.fullmatch(r"(?:https?://)?(?:www\.)?([\w.-]+\.\w+)(?::\d+)?(?:/\S*)?",
                        publisher.strip().lower())  # fmt: skip
    return site[1] if site else fold(publisher).removeprefix("the ").replace(" ", "")


@lru_cache(maxsize=1 << 12)
def publisher_keys(publisher: str) -> tuple[str, ...]:
    """The publisher's key, then those of the sites that it is a part of."""
    parts = publisher_key(publisher).split(".")
    return tuple(".".join(parts[start:]) for start in range(max(len(parts) - 1, 1)))


def _folded(words: str) -> Iterable[str]:
    return filter(None, map(fold, words.split(",")))
