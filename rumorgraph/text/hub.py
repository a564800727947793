"""Finds a model's files: in a folder of the user's, or on the Hugging Face hub."""

import os
from pathlib import Path

from rumorgraph.errors import MissingExtraError, needs_extra

FOLDER_VARIABLE = "RUMORGRAPH_MODELS"


def model_file(model: str, name: str) -> Path:
    """`model` is a folder or a name on the hub. A file is downloaded only once."""
    root = os.environ.get(FOLDER_VARIABLE)
    if root or Path(model).is_dir():
        path = Path(root or "", model, name)
        if not path.is_file():
            raise MissingExtraError(f"The model {model} has no file at {path}. Put a copy there.")
        return path
    with needs_extra("text", f"The model {model}"):
        from huggingface_hub import hf_hub_download, try_to_load_from_cache
    try:
        known = try_to_load_from_cache(model, name)
        return Path(known if isinstance(known, str) else hf_hub_download(model, name))
    except Exception as error:  # the hub's client raises its HTTP library's errors as its own
        raise MissingExtraError(
            f"Could not download {name} of the model {model} ({type(error).__name__}). Check the "
            f"name and the network, or put a copy in DIR/{model} and set {FOLDER_VARIABLE}=DIR."
        ) from error
