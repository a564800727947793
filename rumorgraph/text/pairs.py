"""Cross-encoders, which read two texts together."""

from collections.abc import Sequence
from functools import cache as once
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

import numpy as np

from rumorgraph.errors import needs_extra
from rumorgraph.resources import MB
from rumorgraph.text.cache import Floats, Item, cached
from rumorgraph.text.hub import cache_name, model_file

RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
NLI = "cross-encoder/nli-deberta-v3-xsmall"
MEMORY = 1200 * MB  # torch with both models, at the peak of a batch
MAX_TOKENS = 192
_MAX_CHARACTERS = 16 * MAX_TOKENS
_DEPTHS = (7 / 12, 9 / 12)  # of the layers that Entailment.premise is read from
_FILES = ("config.json", "tokenizer.json", "model.safetensors")
_running = Lock()  # torch spreads one batch over every core

Pair = tuple[str, str]


class Entailment(NamedTuple):
    logits: Floats  # contradiction, entailment, neutral
    hidden: Floats  # the first token's last state, which says more than the logits do
    premise: Floats  # the premise's mean state in two middle layers, which keep its tone


def relevance(pairs: Sequence[Pair], model: str = RERANKER, cache: Path | None = None) -> Floats:
    """For each (query, passage), a logit that the passage answers the query."""
    return cached(cache, cache_name("relevance", model), pairs, partial(_logit, model)).ravel()


def entailment(pairs: Sequence[Pair], model: str = NLI, cache: Path | None = None) -> Entailment:
    """For each (premise, hypothesis), whether the first implies the second."""
    rows = cached(cache, cache_name("entailment", model), pairs, partial(_read, model))
    split = 3 + (rows.shape[1] - 3) // (1 + len(_DEPTHS))
    return Entailment(rows[:, :3], rows[:, 3:split], rows[:, split:])


def _logit(model: str, pairs: list[Item]) -> Floats:
    return _read(model, pairs)[:, :1]


def _read(model: str, pairs: list[Item]) -> Floats:
    """The logits of each pair, followed by its states."""
    with _running:
        tokenizer, network = _load(model)
        import torch

        size = 32 if network.device.type == "cpu" else 256
        rows = []
        for start in range(0, len(pairs), size):
            batch = [tuple(t[:_MAX_CHARACTERS] for t in pair) for pair in pairs[start:][:size]]
            encoded = tokenizer.encode_batch(batch)
            ids, mask, types = (
                torch.tensor([getattr(pair, part) for pair in encoded], device=network.device)
                for part in ("ids", "attention_mask", "type_ids")
            )
            with torch.inference_mode():
                output = network(ids, mask, types, output_hidden_states=True)
            states = output.hidden_states
            first = (mask * (1 - types))[:, :, None]
            middle = [states[round(depth * (len(states) - 1))] for depth in _DEPTHS]
            means = [(state * first).sum(1) / first.sum(1) for state in middle]
            rows.append(torch.cat([output.logits, states[-1][:, 0], *means], 1).cpu().numpy())
        return np.concatenate(rows)


def require(model: str) -> list[Path]:
    """The model's files. Says what is missing without the seconds that importing torch takes."""
    with needs_extra("align", "Comparing texts with a cross-encoder"):
        for package in ("torch", "transformers"):
            if find_spec(package) is None:
                raise ModuleNotFoundError(name=package)
    return [model_file(model, name) for name in _FILES]


@once
def _load(model: str) -> tuple[Any, Any]:
    paths = require(model)
    import torch
    from tokenizers import Tokenizer
    from transformers import AutoModelForSequenceClassification
    from transformers.utils import logging

    logging.disable_progress_bar()
    tokenizer = Tokenizer.from_file(str(paths[1]))
    tokenizer.enable_truncation(MAX_TOKENS)
    tokenizer.enable_padding()
    network = AutoModelForSequenceClassification.from_pretrained(
        paths[0].parent, dtype=torch.float32
    )
    return tokenizer, network.eval().to("cuda" if torch.cuda.is_available() else "cpu")
