"""What a table is expected to hold, and which of a file's columns holds it."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

from rumorgraph.errors import InputError
from rumorgraph.registry import unknown_name

Kind = Literal["text", "word", "id", "ids", "url", "time", "count", "number", "flag", "list"]


@dataclass(frozen=True)
class Column:
    kind: Kind = "text"  # a `word` is lower-cased text, such as a label
    synonyms: str = ""  # other headers, separated by spaces, the likeliest first
    required: bool = False  # in the header, and in every row
    lenient: bool = False  # a value that cannot be read is counted and left unknown
    choices: Mapping[str, str] | None = None  # every allowed word, and what it stands for


@dataclass(frozen=True)
class Layout:
    columns: Mapping[str, Column]
    needed: tuple[str, ...] = ()  # in the header, though a row may leave them empty
    one_of: tuple[str, ...] = ()  # each row needs at least one of these
    key: str | None = None  # rows that share it must agree on the `fixed` columns
    fixed: tuple[str, ...] = ()
    # For published files without a header: their columns in order, and possible separators.
    order: tuple[str, ...] = ()
    separator: str = "\t"
    quoted: bool = False
    bare: tuple[str, ...] = ()  # for a user's file that may lack a header: its columns in order
    from_user: bool = False  # so --map applies, and columns left unused are worth a note
    map: Mapping[str, str] = field(default_factory=dict)  # the header for a column; "" for none

    def __post_init__(self) -> None:
        for name in self.map.keys() - self.columns.keys():
            raise InputError(
                f"--map takes COLUMN=HEADER. {unknown_name('column', name, self.columns)}"
            )

    @classmethod
    def of(cls, separator: str = "\t", **columns: Column) -> "Layout":
        """The layout of a file without a header that has exactly these columns."""
        return cls(columns, order=tuple(columns), separator=separator)

    def match(self, header: Sequence[str]) -> dict[str, int]:
        """The position of each column that the header has."""
        free = {folded(cell): at for at, cell in reversed(list(enumerate(header)))}
        mapped = {name: folded(cell) for name, cell in self.map.items() if cell}
        found = {name: free[key] for name, key in mapped.items() if key in free}
        free = {key: at for key, at in free.items() if at not in found.values()}
        wanted = {name: column for name, column in self.columns.items() if name not in self.map}
        names = [(name, name) for name in wanted]
        names += [(name, word) for name in wanted for word in wanted[name].synonyms.split()]
        for name, word in names:
            if name not in found and (key := folded(word)) in free:
                found[name] = free.pop(key)
        return found

    def lacking(self, found: Collection[str]) -> list[str]:
        """What a header with these columns still needs."""
        wanted = {name: name for name, column in self.columns.items() if column.required}
        wanted |= {name: name for name in self.needed}
        wanted |= {name: f"{cell!r} (from --map)" for name, cell in self.map.items() if cell}
        missing = [shown for name, shown in wanted.items() if name not in found]
        if self.one_of and not set(found) & set(self.one_of):
            missing.append(" or ".join(self.one_of))
        return missing

    def score(self, header: Sequence[str]) -> int:
        """Higher for a row that is more likely to be the header, and 0 if it cannot be."""
        found = self.match(header)
        return 0 if self.lacking(found) else len(found)


@lru_cache(maxsize=1024)
def folded(name: str) -> str:
    """The same for "Post ID", "post_id" and "postId". A unit such as "(UTC)" is left out."""
    plain = re.sub(r"[\W_]+", "", name[:200].casefold().replace("(utc)", ""))
    return "unnamed" if plain in ("", "unnamed0") else plain  # as pandas writes its index
