"""Names for platforms, formats, graph kinds and models, each loaded only when it is used."""

from collections.abc import Collection
from difflib import get_close_matches
from pkgutil import resolve_name
from typing import Generic, TypeVar, cast

from rumorgraph.errors import InputError

T = TypeVar("T")


def unknown_name(what: str, name: str, known: Collection[str]) -> str:
    """The message for a name that is not among the known ones."""
    folded = {each.lower(): each for each in known}
    close = get_close_matches(name.lower(), folded, n=1)
    guess = f" Did you mean {folded[close[0]]!r}?" if close else ""
    choices = f" Choose from: {', '.join(sorted(known))}." if known else " There are none."
    return f"Unknown {what} {name!r}.{guess}{choices}"


class Registry(Generic[T]):
    """Maps a name to "module:attribute". Other packages add to it through entry points."""

    def __init__(self, what: str, group: str, built_in: dict[str, str]) -> None:
        self.what = what
        self.group = group
        self.built_in = built_in

    def _all(self) -> dict[str, str]:
        from importlib.metadata import entry_points  # slow to import

        added = {point.name: point.value for point in entry_points(group=self.group)}
        return added | self.built_in

    def names(self) -> list[str]:
        return sorted(self._all())

    def load(self, name: str) -> T:
        # Scanning the installed packages is slow, so built-in names skip it.
        target = self.built_in.get(name) or self._all().get(name)
        if target is None:
            raise InputError(unknown_name(self.what, name, self.names()))
        return cast(T, resolve_name(target))
