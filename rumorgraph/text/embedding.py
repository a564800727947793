"""Sentence embeddings from an ONNX model."""

import os
from collections.abc import Sequence
from functools import cache as once
from functools import partial
from pathlib import Path
from threading import Lock

import numpy as np

from rumorgraph.errors import MissingExtraError, needs_extra
from rumorgraph.text.cache import Floats, Item, cached
from rumorgraph.text.hub import cache_name, model_file

EMBEDDER = "Xenova/all-MiniLM-L6-v2"
MAX_TOKENS = 256  # what the sentence-transformers models were published with
_MAX_CHARACTERS = 16 * MAX_TOKENS  # tokenising the rest of a long page would be wasted
_GPU, _CPU = "CUDAExecutionProvider", "CPUExecutionProvider"
_GPU_BATCH = 128
_loading = Lock()


def embed(texts: Sequence[str], model: str = EMBEDDER, cache: Path | None = None) -> Floats:
    """A unit vector for each text: the mean of its first MAX_TOKENS tokens' states."""
    if not texts:
        return embed([""], model, cache)[:0]
    items = [(text,) for text in texts]
    return cached(cache, cache_name("embedding", model), items, partial(_embedded, model))


def _embedded(model: str, items: list[Item]) -> Floats:
    with _loading:
        encoder = _encoder(model, os.getpid())
    return encoder.encode([text[:_MAX_CHARACTERS] for (text,) in items])


class _Encoder:
    def __init__(self, model: str) -> None:
        vocabulary = model_file(model, "tokenizer.json")
        with needs_extra("text", "Embedding text"):
            import onnxruntime
            from tokenizers import Tokenizer
        self.tokenizer = Tokenizer.from_file(str(vocabulary))
        self.tokenizer.enable_truncation(MAX_TOKENS)
        self.tokenizer.enable_padding()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        # A build with CUDA lists it even where there is no device, and then falls back to the CPU.
        self.on_gpu = _GPU in onnxruntime.get_available_providers()
        if self.on_gpu:
            onnxruntime.preload_dlls()
            weights = model_file(model, "onnx/model.onnx")
            self.session = onnxruntime.InferenceSession(weights, options, [_GPU, _CPU])
            self.on_gpu = _GPU in self.session.get_providers()
        if not self.on_gpu:
            self.session = onnxruntime.InferenceSession(_for_cpu(model), options, [_CPU])

    def encode(self, texts: list[str]) -> Floats:
        # A quantised model scales each batch as a whole, so a text's vector would depend on its
        # neighbours. One text a batch is repeatable, and no slower.
        size = _GPU_BATCH if self.on_gpu else 1
        batches = (texts[start : start + size] for start in range(0, len(texts), size))
        return np.concatenate(list(map(self._run, batches)))

    def _run(self, texts: list[str]) -> Floats:
        encoded = self.tokenizer.encode_batch(texts)
        ids = np.array([text.ids for text in encoded], np.int64)
        mask = np.array([text.attention_mask for text in encoded], np.int64)
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        wanted = {given.name: inputs[given.name] for given in self.session.get_inputs()}
        total = (self.session.run(None, wanted)[0] * mask[:, :, None]).sum(axis=1)
        return (total / np.linalg.norm(total, axis=1, keepdims=True)).astype(np.float32)


def _for_cpu(model: str) -> Path:
    try:
        return model_file(model, "onnx/model_quantized.onnx")
    except MissingExtraError:  # not every publisher quantises
        return model_file(model, "onnx/model.onnx")


@once
def _encoder(model: str, process: int) -> _Encoder:
    """A forked process cannot use its parent's."""
    return _Encoder(model)
