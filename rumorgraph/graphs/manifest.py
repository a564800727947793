"""manifest.json: which files make up a GraphSet, and how it was made."""

from typing import Any

from pydantic import BaseModel

from rumorgraph.graphs.spec import Spec

FORMAT = 1


class ShardEntry(BaseModel):
    name: str  # its folder, named by the fingerprint of its inputs
    graphs: int
    nodes: int
    edges: int
    counted: dict[str, int]


class Source(BaseModel):
    """Whom to credit for a part of the data."""

    dataset: str
    title: str | None = None
    citation: str | None = None
    licence: str | None = None


class Manifest(BaseModel):
    format: int = FORMAT
    name: str
    kind: str
    options: dict[str, Any]  # the builder's
    split_options: dict[str, Any]
    spec: Spec
    shards: list[ShardEntry]
    task: str | None
    classes: list[str]
    split: str  # the method that was used
    notes: list[str]
    left_out: dict[str, int]  # targets that are in no split, by reason
    sources: list[Source]
    commit: int
    version: str | None = None
    as_of: str | None = None
    redactions: int = 0  # how many the workspace had been through
    inputs: str  # a fingerprint of everything that the build read
    labelling: str  # names the files of targets and fitted encoders
