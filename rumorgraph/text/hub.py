"""Finds a model's files: in a folder of the user's, or on the Hugging Face hub."""

import os
from functools import cache as once
from hashlib import file_digest, sha256
from pathlib import Path

from rumorgraph.errors import MissingExtraError, needs_extra
from rumorgraph.text.cache import producers

FOLDER_VARIABLE = "RUMORGRAPH_MODELS"


def model_file(model: str, name: str) -> Path:
    """`model` is a folder or a name on the hub. A file is downloaded only once."""
    if folder := _folder(model):
        if not (folder / name).is_file():
            raise MissingExtraError(f"The model {model} has no {folder / name}. Put a copy there.")
        return folder / name
    with needs_extra("text", f"The model {model}"):
        from huggingface_hub import hf_hub_download, try_to_load_from_cache
    try:
        known = try_to_load_from_cache(model, name)
        return Path(known if isinstance(known, str) else hf_hub_download(model, name))
    except Exception as error:  # the hub's client lets its HTTP library's errors through
        raise MissingExtraError(
            f"Could not download {name} of the model {model} ({type(error).__name__}). Check the "
            f"name and the network, or put a copy in DIR/{model} and set {FOLDER_VARIABLE}=DIR."
        ) from error


def cache_name(use: str, model: str) -> str:
    """What outputs are cached under, so that another revision of a model computes its own."""
    folder = model_file(model, "tokenizer.json").parent
    # The hub's client names a snapshot's folder by its commit.
    return f"{use} {_fingerprint(folder) if _folder(model) else folder.name} {model}"


def revisions(cache: Path) -> dict[str, str]:
    """The models whose outputs are in the cache, each with its commit or its files' hash."""
    names = [name.split(" ", 2) for name in producers(cache)]
    return {name[2]: name[1] for name in names if len(name) == 3}


def _folder(model: str) -> Path | None:
    root = os.environ.get(FOLDER_VARIABLE)
    return Path(root or "", model) if root or Path(model).is_dir() else None


@once
def _fingerprint(folder: Path) -> str:
    total = sha256()
    for path in sorted([*folder.glob("*.safetensors"), *folder.glob("onnx/model*.onnx")]):
        with path.open("rb") as file:
            total.update(file_digest(file, "sha256").digest())
    return total.hexdigest()[:40]
