"""Invented text. Places and bodies are made up, and no person is named."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph.sandbox.world.plan import Ints

CHECKER = "checker.example"
CHECKER_NAME = "Simulated Fact Checker"
NOTICE = "This page is simulated. Nothing that it describes has happened."
TOPICS = ("transport", "health", "energy", "schools", "farming", "housing")


def _options(text: str) -> list[str]:
    return text.split(", ")


_SYLLABLES = _options(
    "ba, dor, fen, gu, hal, ji, kor, lum, mi, nav, os, pel, qui, ras, sut, tov, ul, vek, wyn, "
    "yor, zem"
)
_BODIES = _options(
    "water board, harbour office, town council, rail operator, school board, fire brigade, "
    "tax office, grain exchange, weather station, museum trust, ferry company, postal service, "
    "power utility, health clinic, bus depot, forestry agency, court registry"
)
_DEEDS = _options(
    "bought, sold, banned, repainted, lost, recalled, inspected, ordered, donated, scrapped, "
    "rented, repaired, imported"
)
_THINGS = _options(
    "bicycles, footbridges, beehives, street lamps, tractors, wind turbines, school desks, "
    "fishing boats, ambulances, greenhouses, pianos, snow ploughs, solar panels, park benches, "
    "water pumps, telescopes, vending machines, traffic lights, apple trees, library books, "
    "radio masts, sewing machines, ticket gates, rain barrels, goats, lifeboats, chimneys, "
    "manhole covers, microscopes"
)
_CAUSES = _options(
    "after a flood, before the spring fair, during a strike, to save money, after an audit, "
    "without a vote, in a single night, despite protests, under a new bylaw, after a heatwave, "
    "with a lottery grant, for the harvest festival, on the advice of insurers, by mistake, "
    "ahead of a census, during a power cut, to settle a lawsuit, after a petition, "
    "for a film shoot"
)
_REMARKS = (
    *("This is true, I saw it too.", "Confirmed, good to see it reported.", "Yes, exactly right."),
    *("This is fake, it never happened.", "Not true at all.", "Wrong, that is a hoax."),
    *("Is there a source for this?", "Really? Who says so?", "Has anyone verified it?"),
    *("What a week.", "I pass that place every day.", "Interesting times we live in."),
)


def join(*parts: str | pa.Array) -> pa.Array:
    return pc.binary_join_element_wise(*parts, "")


def digits(numbers: Ints, width: int = 1) -> pa.Array:
    return pc.utf8_lpad(pa.array(numbers).cast(pa.string()), width, "0")


def places(wording: Ints, seed: int) -> pa.Array:
    """A different name for each of the first four million wordings."""
    base = len(_SYLLABLES)
    length = 3 if wording.max(initial=0) < base**3 else 5
    code = (wording + seed * 1009) * 1_000_003 % base**length
    names = join(*(pa.array(_SYLLABLES).take(code // base**n % base) for n in range(length)))
    return pc.utf8_capitalize(names)


def headlines(wording: Ints, seed: int) -> pa.Array:
    # The lists' lengths share no factor, so two stories seldom have two parts in common.
    number = wording + seed * 7919

    def pick(options: list[str]) -> pa.Array:
        return pa.array(options).take(number % len(options))

    return join(
        *(places(wording, seed), " ", pick(_BODIES), " ", pick(_DEEDS), " "),
        *(digits(12 + number * 37 % 877), " ", pick(_THINGS), " ", pick(_CAUSES)),
    )


def articles(headline: pa.Array, place: pa.Array) -> pa.Array:
    return join(
        *("The ", headline, ", according to a notice posted in the simulated town of ", place),
        *(".\nResidents of ", place, " read on the notice board that the ", headline),
        *(". The notice gave no further detail.\n", NOTICE),
    )


def remarks(stance: np.ndarray, position: Ints) -> pa.Array:
    return pa.array(_REMARKS).take(stance.astype(np.int64) * 3 + position % 3)
