"""Single values as people write them. Each function raises ValueError, with the remedy."""

import math
import re
import unicodedata
from contextlib import suppress

from rumorgraph.tabular.layout import Column

_FLAGS = dict.fromkeys(("true", "t", "yes", "y", "1", "1.0"), True) | dict.fromkeys(
    ("false", "f", "no", "n", "0", "0.0"), False
)
_SCIENTIFIC = r"\d(?:[.,]\d+[eE]\+?|[eE]\+)\d+"
_GROUPED = r"\d{1,3}(?:[,.' \xa0]\d{3})+"
RUINED = (
    "a spreadsheet has rounded the id {!r}, and its digits are lost. "
    "Export the original data again, with this column formatted as text"
)


def as_id(text: str) -> str:
    # ="123" and '123 are how people keep a spreadsheet from rounding; 123.0 is from pandas.
    if match := re.fullmatch(r"""="(.*)"|'(\d+)|(\d{1,15})[.,]00?""", text):
        return match[match.lastindex or 0]
    if re.fullmatch(rf"{_SCIENTIFIC}|\d{{16,}}[.,]0+", text):
        raise ValueError(RUINED.format(text))
    if re.fullmatch(r"\d{1,3}(?:[,. \xa0]\d{3}){4,}|\d{1,3}(?:,\d{3})+", text):
        raise ValueError(
            f"the id {text!r} has been formatted as a number. Format this column as text"
        )
    if text.startswith(('{"', "{'")):
        raise ValueError("it holds an object, not an id. Put the id in a column of its own")
    return text


def as_numbers(text: str) -> list[str]:
    """Numeric ids with white space between."""
    ids = [word if word.isdigit() else as_id(word) for word in text.split()]
    for word in ids:
        if not word.isdigit():
            raise ValueError(f"{word[:60]!r} is not a numeric id")
    return ids


def as_word(column: Column, text: str) -> str:
    """Another case, kind of space or last stop must not make another class."""
    word = " ".join(unicodedata.normalize("NFKC", text).lower().split()).rstrip(".") or text
    if not column.choices:
        return word
    if word not in column.choices:
        raise ValueError(f"{text[:60]!r} is not one of {', '.join(column.choices)}")
    return column.choices[word]


def as_url(text: str) -> str:
    if re.match(r"https?://[^\s/]", text, re.IGNORECASE):
        return text
    if re.match(r"(//)?[\w-]+(\.[\w-]+)*\.[^\W\d_][\w-]+(:\d+)?([/?#]|$)", text):
        return f"http://{text.lstrip('/')}"
    raise ValueError(f"{text[:60]!r} is not a web address. Write it as https://example.org/page")


def as_count(text: str) -> int:
    if match := re.fullmatch(r"(\d{1,18})([.,]00?)?", text):
        return int(match[1])
    if re.fullmatch(r"\d{1,3}\.000", text):
        raise ValueError(f"{text!r} could have decimals or thousands. Write it in digits alone")
    if len(text) < 20 and re.fullmatch(_GROUPED, text.replace("\u202f", " ").replace("’", "'")):
        return int(re.sub(r"\D", "", text))
    raise ValueError(f"{text[:60]!r} is not a count. Write it in digits alone")


def as_number(text: str) -> float:
    with suppress(ValueError):
        if not re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):  # decimals or thousands
            number = float(text.replace(",", "."))
            if math.isfinite(number):
                return number
    raise ValueError(f"{text[:60]!r} is not a plain number. Write it as 1234.5")


def as_flag(text: str) -> bool:
    if text.lower() not in _FLAGS:
        raise ValueError(f"{text[:60]!r} is not true or false")
    return _FLAGS[text.lower()]


def as_list(text: str) -> list[str]:
    """From JSON, Python's own spelling, or items with commas, semicolons, bars or tabs between."""
    if text.startswith("[") and text.endswith("]"):
        items = [
            a or b or c for a, b, c in re.findall(r""""([^"]*)"|'([^']*)'|([^,\s]+)""", text[1:-1])
        ]
    else:
        # A web address can hold any of the separators but the space.
        items = re.split(r"[,;|]?\s+|[,;|](?=https?:)" if "://" in text else r"[,;|\t]", text)
    return [item.strip() for item in items if item.strip()]
