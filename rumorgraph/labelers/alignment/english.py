"""Keeps other languages from the models, which know only English and would guess."""

import re

_ENGLISH = frozenset(
    "the of and to is was that for with on by from are were has have it this at be not will".split()  # noqa: SIM905
)
_FOREIGN = frozenset(
    """de la el los las que es una por con para del não uma dos em les des est une pas dans der das
    und ist nicht ein eine mit che di il della het een van niet yang dan ini tidak ve bir nie się
    na je""".split()  # noqa: SIM905
)


def is_english(text: str, language: str | None) -> bool:
    """False where the stated language, the script or the little words say otherwise."""
    if language and language[:2].lower() not in ("en", "un"):  # "und" is undetermined
        return False
    words = re.findall(r"[^\W\d_]+", text.lower())
    foreign = sum(word in _FOREIGN or not word.isascii() for word in words)
    return foreign <= max(sum(word in _ENGLISH for word in words), len(words) / 8)
