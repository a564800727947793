"""Makes a full environment look like one that has only an extra of pyproject.toml."""

import sys
import tomllib
from importlib import metadata
from importlib.machinery import PathFinder
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

_PYPROJECT = Path(__file__).parent.parent / "pyproject.toml"
_IN_EVERY_ENVIRONMENT = {"pip", "setuptools"}


def hide_all_but(extra):
    """From now on, this process finds no module that `.[extra]` would not install."""
    brought = _brought(extra) | _IN_EVERY_ENVIRONMENT
    hidden = {
        module
        for module, owners in metadata.packages_distributions().items()
        if brought.isdisjoint(map(canonicalize_name, owners))
    }

    class Finder(PathFinder):
        @classmethod
        def find_spec(cls, name, path=None, target=None):
            return None if name in hidden else super().find_spec(name, path, target)

        @classmethod
        def find_distributions(cls, context):
            """Some libraries ask for a package's version to learn whether they can import it."""
            if context.name and canonicalize_name(context.name) not in brought:
                return []
            return super().find_distributions(context)

    sys.meta_path[sys.meta_path.index(PathFinder)] = Finder


def _brought(extra):
    seen, waiting = set(), {("rumorgraph", ""), ("rumorgraph", extra)}
    while waiting:
        seen.add(wanted := waiting.pop())
        for needed in map(Requirement, _requirements(*wanted)):
            if not needed.marker or needed.marker.evaluate({"extra": wanted[1]}):
                name = canonicalize_name(needed.name)
                waiting |= {(name, each) for each in ("", *needed.extras)} - seen
    return {name for name, _ in seen}


def _requirements(name, extra):
    if name == "rumorgraph":  # what is installed can be older than the file
        project = tomllib.loads(_PYPROJECT.read_text("utf-8"))["project"]
        return project["optional-dependencies"][extra] if extra else project["dependencies"]
    try:
        return metadata.requires(name) or []
    except metadata.PackageNotFoundError:
        return []
