"""A trained model in one file of arrays, with all that it needs to read new graphs. No pickles."""

import zlib
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal
from zipfile import BadZipFile

import numpy as np
from pydantic import BaseModel

from rumorgraph.errors import InputError, WorkspaceError
from rumorgraph.files import replace_file
from rumorgraph.graphs.fitting import Fitted, load_fitted, save_fitted
from rumorgraph.graphs.manifest import Manifest
from rumorgraph.registry import unknown_name
from rumorgraph.validation.comparing import load_model
from rumorgraph.validation.data import Layout
from rumorgraph.validation.models.base import Model, Settings

_DAMAGE = ValueError, KeyError, EOFError, RuntimeError, BadZipFile, zlib.error
_CHOSEN = "chosen.txt"  # names the model that is used when none is asked for


class NoUpdateError(Exception):
    """There is no saved model that can be continued. The rest of the validation stands."""


class About(BaseModel):
    format: Literal[1] = 1
    model: str  # a name in MODELS
    seeds: int
    manifest: Manifest  # of the graphs that it was trained on
    layout: Layout
    sides: dict[str, list[str]]  # the ids on each side
    scores: dict[str, Any]
    leaks: list[str]


@dataclass
class Saved:
    about: About
    fitted: Fitted
    models: list[Model]  # one for each seed


def save(folder: Path, models: dict[str, Saved]) -> None:
    """The first becomes the one that is used by default."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, saved in models.items():
        with TemporaryDirectory() as temporary:
            save_fitted(path := Path(temporary, "fitted.arrow"), saved.fitted)
            blobs = {"about": saved.about.model_dump_json().encode(), "fitted": path.read_bytes()}
        arrays: dict[str, Any] = {key: np.frombuffer(blob, np.uint8) for key, blob in blobs.items()}
        for seed, model in enumerate(saved.models):
            arrays |= {f"{seed}/{key}": value for key, value in model.state().items()}
        if any(value.dtype.hasobject for value in arrays.values()):
            raise TypeError(f"the state of the model {name} holds Python objects")
        np.savez_compressed(content := BytesIO(), **arrays)
        replace_file(folder / f"{name}.npz", content.getvalue())
    replace_file(folder / _CHOSEN, next(iter(models)).encode())


def is_saved(folder: Path) -> bool:
    return (folder / _CHOSEN).exists()


def load(folder: Path, name: str | None, settings: Settings) -> Saved:
    if not is_saved(folder):
        raise InputError(
            f"No model has been trained on {folder.parent.name}. "
            f"`rumorgraph validate {folder.parent.name}` trains some, given enough labels."
        )
    name = name or (folder / _CHOSEN).read_text()
    if name not in (trained := [path.stem for path in folder.glob("*.npz")]):
        raise InputError(unknown_name("trained model", name, trained))
    path = folder / f"{name}.npz"
    again = f"Train it anew: `rumorgraph validate {folder.parent.name} --again`."
    try:
        return _read(path, settings)
    except _DAMAGE:
        raise WorkspaceError(f"{path} is damaged, or from another release. {again}") from None


def _read(path: Path, settings: Settings) -> Saved:
    with np.load(path, allow_pickle=False) as file:
        arrays = dict(file)
    about = About.model_validate_json(arrays["about"].tobytes())
    with TemporaryDirectory() as temporary:
        (encoders := Path(temporary, "fitted.arrow")).write_bytes(arrays["fitted"].tobytes())
        fitted = load_fitted(encoders)
    models = [load_model(about.model)(about.layout, settings) for _ in range(about.seeds)]
    for seed, model in enumerate(models):
        own = f"{seed}/"
        model.restore({k.removeprefix(own): v for k, v in arrays.items() if k.startswith(own)})
    return Saved(about, fitted, models)
