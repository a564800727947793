"""The simulated world: arrays that hold its whole history, and a clock that reveals it."""

from rumorgraph.sandbox.world.plan import LEAKS
from rumorgraph.sandbox.world.world import World

__all__ = ["LEAKS", "World"]
