"""Failures that the user can act on. Each message gives the cause and the remedy."""

from collections.abc import Iterator
from contextlib import contextmanager


class RumorgraphError(Exception):
    """The CLI prints these without a traceback and exits 1."""


class InputError(RumorgraphError):
    """A file, path, name or option from the user cannot be used."""


class RecipeError(InputError):
    """rumorgraph.toml is missing or invalid."""


class WorkspaceError(RumorgraphError):
    """The workspace is missing, damaged or from a newer release."""


class LockedError(WorkspaceError):
    """Another process is writing to the workspace."""


class CredentialsError(RumorgraphError):
    """A service's credentials are missing or were refused."""


class ServiceError(RumorgraphError):
    """A service cannot be used any further in this run."""


class MissingExtraError(RumorgraphError):
    """An optional package or model is not installed."""


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Wrap the imports of optional packages, so that their absence names the extra to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"{purpose} needs the package {error.name!r}. "
            f'Install it with: pip install "rumorgraph[{extra}]"'
        ) from error
