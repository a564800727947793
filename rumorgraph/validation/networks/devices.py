"""Where networks run, and their random numbers there."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from rumorgraph.errors import InputError


def usable_device(name: str) -> str:
    """The name of a device that works. `auto` is a CUDA GPU where there is one."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    try:
        torch.zeros(1, device=name).item()
    except (RuntimeError, AssertionError, ImportError) as error:
        cause = str(error).split("\n")[0].split(". ")[0]
        raise InputError(
            f"The device {name!r} cannot be used: {cause}. Try --device cpu."
        ) from None
    return name


@contextmanager
def running(name: str, seed: int = 0) -> Iterator[None]:
    """Seeds the block, leaves the caller's random numbers as they were, and explains a full GPU."""
    gpus = range(torch.cuda.device_count()) if torch.device(name).type == "cuda" else ()
    with torch.random.fork_rng(devices=gpus, device_type="cuda"):
        torch.manual_seed(seed)
        try:
            yield
        except torch.cuda.OutOfMemoryError:
            raise InputError(
                f"The graphs do not fit in the memory of the device {name}. Try --device cpu."
            ) from None
