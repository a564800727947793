"""Measures verdicts, claim matching and support on public data, and fits the shipped weights."""

import os
from pathlib import Path
from tempfile import gettempdir

# Model outputs are kept between runs, beside the unpacked data.
MODEL_CACHE = (
    Path(os.environ.get("RUMORGRAPH_TEST_DATA", Path(gettempdir()) / "rumorgraph-data"))
    / "model-cache"
)
