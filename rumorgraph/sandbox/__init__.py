"""A seeded, simulated world, served on loopback in the real services' protocols."""

from rumorgraph.sandbox.box import Sandbox
from rumorgraph.sandbox.faults import FAULTS, Faults
from rumorgraph.sandbox.limits import Limit
from rumorgraph.sandbox.world import LEAKS, World

__all__ = ["FAULTS", "LEAKS", "Faults", "Limit", "Sandbox", "World"]
