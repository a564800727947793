"""Sentence embeddings from an ONNX model."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache as once
from pathlib import Path
from threading import Lock

import numpy as np

from rumorgraph.errors import MissingExtraError, needs_extra
from rumorgraph.text.cache import Floats, Item, cached
from rumorgraph.text.hub import cache_name, model_file

EMBEDDER = "Xenova/all-MiniLM-L6-v2"
MAX_TOKENS = 256  # what the sentence-transformers models were published with
_MAX_CHARACTERS = 16 * MAX_TOKENS  # tokenising the rest of a long page would be wasted
_GPU = "CUDAExecutionProvider"
_GPU_BATCH = 128
_loading = Lock()


def embed(texts: Sequence[str], model: str = EMBEDDER, cache: Path | None = None) -> Floats:
    """A unit vector for each text: the mean of its first MAX_TOKENS tokens' states."""
    if not texts:
        return embed([""], model, cache)[:0]

    def compute(items: list[Item]) -> Floats:
        with _loading:
            encoder = _encoder(model)
        return encoder.encode([text[:_MAX_CHARACTERS] for (text,) in items])

    return cached(cache, cache_name("embedding", model), [(text,) for text in texts], compute)


class _Encoder:
    def __init__(self, model: str) -> None:
        vocabulary = model_file(model, "tokenizer.json")
        with needs_extra("text", "Embedding text"):
            import onnxruntime
            from tokenizers import Tokenizer
        self.tokenizer = Tokenizer.from_file(str(vocabulary))
        self.tokenizer.enable_truncation(MAX_TOKENS)
        self.tokenizer.enable_padding()
        self.on_gpu = _GPU in onnxruntime.get_available_providers()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        providers = [_GPU] * self.on_gpu + ["CPUExecutionProvider"]
        self.session = onnxruntime.InferenceSession(self._weights(model), options, providers)

    def _weights(self, model: str) -> Path:
        if not self.on_gpu:
            try:
                return model_file(model, "onnx/model_quantized.onnx")
            except MissingExtraError:
                pass  # not every publisher quantises
        return model_file(model, "onnx/model.onnx")

    def encode(self, texts: list[str]) -> Floats:
        # A quantised model scales each batch as a whole, so a text's vector would depend on its
        # neighbours. One text a batch and one batch a core is repeatable, and no slower.
        size = _GPU_BATCH if self.on_gpu else 1
        batches = [texts[start : start + size] for start in range(0, len(texts), size)]
        with ThreadPoolExecutor(1 if self.on_gpu else os.cpu_count()) as pool:
            return np.concatenate(list(pool.map(self._run, batches)))

    def _run(self, texts: list[str]) -> Floats:
        encoded = self.tokenizer.encode_batch(texts)
        ids = np.array([text.ids for text in encoded], np.int64)
        mask = np.array([text.attention_mask for text in encoded], np.int64)
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        wanted = {given.name: inputs[given.name] for given in self.session.get_inputs()}
        total = (self.session.run(None, wanted)[0] * mask[:, :, None]).sum(axis=1)
        return (total / np.linalg.norm(total, axis=1, keepdims=True)).astype(np.float32)


@once
def _encoder(model: str) -> _Encoder:
    return _Encoder(model)
