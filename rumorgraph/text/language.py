"""One spaCy pass for every builder. Parses are cached as plain tokens, read without spaCy."""

import json
import os
from collections.abc import Sequence
from functools import cache as once
from importlib.util import find_spec
from itertools import zip_longest
from pathlib import Path
from threading import Lock
from typing import Any

import msgspec

from rumorgraph.errors import MissingExtraError, needs_extra
from rumorgraph.resources import MB
from rumorgraph.text.cache import Item, cached_bytes
from rumorgraph.text.hub import FOLDER_VARIABLE

MODEL = "en_core_web_sm"
MODEL_VARIABLE = "RUMORGRAPH_SPACY"
MAX_CHARACTERS = 50_000  # of one text; the parser's memory grows with it
MEMORY = 750 * MB  # of a process that parses
_parsing = Lock()


class Token(msgspec.Struct, array_like=True, gc=False):
    text: str
    space: bool  # a space follows it
    lemma: str
    pos: str
    tag: str
    dep: str
    head: int  # a place in its sentence
    entity: str  # the type of name that it is part of, such as PERSON, or ""
    begins: bool  # it is a name's first token


Sentence = list[Token]
_decode = msgspec.msgpack.Decoder(list[Sentence]).decode


class Parses(Sequence[list[Sentence]]):
    """Each text's sentences, unpacked when they are asked for."""

    def __init__(self, packed: list[bytes]) -> None:
        self._packed = packed

    def __len__(self) -> int:
        return len(self._packed)

    def __getitem__(self, index: Any) -> Any:
        return _decode(self._packed[index])


def parse(texts: Sequence[str], cache: Path | None = None, titles: Sequence[str] = ()) -> Parses:
    """A text whose first line is its title, as a page's often is, is parsed from its second."""
    version = json.loads((_model_folder() / "meta.json").read_bytes())["version"]
    items: list[Item] = [
        (text, title) if title and text.startswith(f"{title}\n") else (text,)
        for text, title in zip_longest(texts, titles, fillvalue="")
    ]
    return Parses(cached_bytes(cache, f"parse-1 {version} {MODEL}", items, _parsed, MEMORY))


def words_of(tokens: Sequence[Token]) -> str:
    """As they were written, with any run of white space as one space."""
    return " ".join("".join(token.text + " " * token.space for token in tokens).split())


def _model_folder() -> Path:
    models, installed = os.environ.get(FOLDER_VARIABLE), find_spec(MODEL)
    if own := os.environ.get(MODEL_VARIABLE):
        roots = [Path(own), Path(own, MODEL)]
    else:
        roots = [Path(models, MODEL)] if models else []
        roots += map(Path, installed.submodule_search_locations or ()) if installed else ()
    for root in roots:
        for folder in (root, *sorted(root.glob(f"{MODEL}-*"), reverse=True)):
            if (folder / "config.cfg").is_file():
                return folder
    where = f"is not in {own}, which {MODEL_VARIABLE} names" if own else "is not installed"
    raise MissingExtraError(
        f"spaCy's model {MODEL} {where}. In your rumorgraph clone, run: "
        f'pip install ".[language]" && python -m spacy download {MODEL}'
    )


@once
def _pipeline(folder: Path, process: int) -> Any:
    """A forked process cannot use its parent's GPU."""
    import spacy

    return spacy.load(folder)


def _parsed(items: list[Item]) -> list[bytes]:
    with needs_extra("language", "Parsing text"):
        import spacy
    with _parsing:
        if find_spec("cupy"):  # the choice holds for one thread, and comes before loading
            spacy.prefer_gpu()
        bodies = (text.removeprefix("".join(title)) for text, *title in items)
        texts = (_tidied(body[:MAX_CHARACTERS]) for body in bodies)
        documents = _pipeline(_model_folder(), os.getpid()).pipe(texts, batch_size=256)
        return [msgspec.msgpack.encode([_tokens(s) for s in each.sents]) for each in documents]


def _tidied(text: str) -> str:
    """The model saw few curly quotes and runs of spaces in training."""
    lines = (" ".join(line.split()) for line in text.translate(_STRAIGHT).splitlines())
    return "\n".join(filter(None, lines))


_STRAIGHT = str.maketrans("‘’“”", "''\"\"")


def _tokens(sentence: Any) -> Sentence:
    return [
        Token(
            token.text,
            bool(token.whitespace_),
            token.lemma_,
            token.pos_,
            token.tag_,
            token.dep_,
            token.head.i - sentence.start,
            token.ent_type_,
            token.ent_iob_ == "B",
        )
        for token in sentence
    ]
