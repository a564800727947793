"""Features of a story's lead image."""

from functools import cache
from io import BytesIO
from typing import Any

import numpy as np
import pyarrow as pa

from rumorgraph.builders.features.options import FeatureOptions
from rumorgraph.builders.features.text import vectors
from rumorgraph.errors import MissingExtraError, needs_extra
from rumorgraph.graphs import Feature
from rumorgraph.graphs.targets import codes
from rumorgraph.store import Database

INPUT = "SELECT shard, story_id, image FROM images JOIN chosen USING (story_id)"

MAX_PIXELS = 50_000_000
_SIDE = 224
_MEAN, _DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)  # ImageNet's


def declared(options: FeatureOptions) -> tuple[Feature, ...]:
    sizes = {"image_hash": (64, "The bits of the lead image's perceptual hash.")}
    if options.image_model:
        blank = np.zeros((_SIDE, _SIDE, 3))
        sizes["image"] = len(_embed(blank, options.image_model)), "The lead image, embedded."
    return tuple(
        Feature(
            name=name,
            group="image",
            doc=doc,
            encoding="vector",
            settings={"size": size},
            instant=True,
        )
        for name, (size, doc) in sizes.items()
    )


def columns(
    db: Database, options: FeatureOptions, story_ids: pa.ChunkedArray
) -> dict[str, pa.Array]:
    """A row for each story id. An image that cannot be read is unknown."""
    with needs_extra("images", "The feature group `image`"):
        import imagehash
        from PIL import Image

    read: list[str] = []
    rows: dict[str, list[np.ndarray]] = {feature.name: [] for feature in declared(options)}
    images = db.execute("SELECT story_id, image FROM lead_images WHERE image IS NOT NULL")
    while found := images.fetchone():
        try:
            opened = Image.open(BytesIO(found[1]), formats=("JPEG", "PNG", "WEBP", "GIF"))
            if opened.width * opened.height > MAX_PIXELS:
                continue
            picture = opened.convert("RGB")
        except (OSError, ValueError, Image.DecompressionBombError):
            continue
        read.append(found[0])
        rows["image_hash"].append(imagehash.phash(picture).hash.ravel())
        if options.image_model:
            pixels = np.asarray(picture.resize((_SIDE, _SIDE))) / 255
            rows["image"].append(_embed(pixels, options.image_model))
    place = codes(story_ids, read)
    return {
        feature.name: vectors(np.reshape(rows[feature.name], (-1, feature.settings["size"]))).take(
            pa.array(place, mask=place < 0)
        )
        for feature in declared(options)
    }


def _embed(pixels: np.ndarray, model: str) -> np.ndarray:
    network = _load(model)
    import torch

    scaled = ((pixels - _MEAN) / _DEVIATION).transpose(2, 0, 1)[None].astype(np.float32)
    with torch.inference_mode():
        output = network(pixel_values=torch.from_numpy(scaled).to(network.device))
    return np.asarray(output.pooler_output.cpu()).ravel()


@cache
def _load(model: str) -> Any:
    with needs_extra("align", "`image_model`"):
        import torch
        from transformers import AutoModel
    try:
        network = AutoModel.from_pretrained(model, use_safetensors=True)
    except (OSError, ValueError) as error:
        raise MissingExtraError(f"Cannot load the image model {model!r}: {error}") from error
    return network.to("cuda" if torch.cuda.is_available() else "cpu").eval()
