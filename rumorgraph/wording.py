"""Numbers with their nouns, for messages."""

import re


def amount(count: float, plural: str) -> str:
    """(1200, "new stories") as "1,200 new stories", and (1, "new stories") as "1 new story"."""
    if count != 1:
        return f"{count:,} {plural}"
    return "1 " + re.sub(r"(?:(?<=ch)|(?<=sh)|(?<=ss))es$|s$", "", re.sub(r"ies$", "y", plural))
