"""A network for graphs that are given as a series of snapshots."""

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence, pack_sequence

from rumorgraph.validation.data import Dataset
from rumorgraph.validation.models.relational import Relational
from rumorgraph.validation.networks.packing import Pack


class Recurrent(Relational):
    """The relational network reads each snapshot, and a GRU reads those of one story in order."""

    rate = 5e-3

    @classmethod
    def unsuited(cls, data: Dataset) -> str | None:
        if data.spec.form == "snapshots":
            return None
        return "it needs snapshots, which `build --set snapshots=[1,6,24]` gives"

    def head(self, width: int) -> None:
        self.memory = nn.GRU(width, self.hidden)
        super().head(self.hidden)

    def forward(self, pack: Pack) -> Tensor:
        vectors = self.embed(pack)
        steps, series = pack.once("series", lambda: _in_steps(pack.owner))
        last = self.memory(steps._replace(data=vectors[steps.data]))[1][0]
        return self.out(last)[series]


def _in_steps(owner: Tensor) -> tuple[PackedSequence, Tensor]:
    """The items in the order that a GRU takes them, and each one's series."""
    _, series, lengths = owner.unique_consecutive(return_inverse=True, return_counts=True)
    items = torch.arange(len(owner), device=owner.device).split(lengths.tolist())
    return pack_sequence(items, enforce_sorted=False), series
