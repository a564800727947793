"""Linguistic style, readability and sentiment. The last two, and the word lists, are English."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph.graphs import Feature

# Sentiment takes time that grows with the square of a text's length.
_SENTIMENT_CHARACTERS = 2000

_WORD = r"[\pL\pN]+(?:['’]\pL+)?"
_PER_WORD = {
    "capitals": (r"\b\p{Lu}{2,}\b", "Words in capitals"),
    "numbers": (r"\pN+", "Numbers"),
    "exclamations": ("!", "Exclamation marks"),
    "questions": (r"\?", "Question marks"),
    "quotation_marks": ('["“”«»]', "Quotation marks"),
    "first_person": (r"(?i)\b(?:i|me|my|mine|we|us|our|ours)\b", "First-person pronouns"),
    "second_person": (r"(?i)\b(?:you|your|yours)\b", "Second-person pronouns"),
    "negations": (r"(?i)\b(?:no|not|never|none|nothing|nobody)\b|n['’]t\b", "Negations"),
    "hedges": (
        r"(?i)\b(?:may|might|maybe|perhaps|possibly|reportedly|allegedly|apparently)\b",
        "Hedging words",
    ),
}
_OTHERS = {
    "word_count": ("count", "Words."),
    "word_length": ("number", "Letters a word."),
    "sentence_length": ("count", "Words a sentence."),
    "readability": ("number", "Flesch reading ease, with groups of vowels as syllables."),
    "sentiment": ("raw", "VADER's compound score of its first 2,000 characters, from -1 to 1."),
}

FEATURES = tuple(
    Feature(name=name, group="style", encoding=encoding, doc=doc, instant=True)
    for name, (encoding, doc) in (
        _OTHERS | {name: ("number", f"{what}, a word.") for name, (_, what) in _PER_WORD.items()}
    ).items()
)


def measure(texts: pa.Array) -> dict[str, pa.Array]:
    """A column for each of FEATURES."""
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    texts = pc.replace_substring_regex(texts, r"https?://\S+", "")

    def count(pattern: str) -> np.ndarray:
        return np.asarray(pc.count_substring_regex(texts, pattern))

    found = count(_WORD)
    words = np.where(found > 0, found, np.nan)
    sentences = np.maximum(count(r"[\pL\pN][^\pL\pN\s]*?(?:[.!?]+[^\pL\pN\s]*(?:\s|$)|$)"), 1)
    score = SentimentIntensityAnalyzer().polarity_scores
    openings = pc.utf8_slice_codeunits(texts, 0, _SENTIMENT_CHARACTERS).to_pylist()
    values = {name: count(pattern) / words for name, (pattern, _) in _PER_WORD.items()} | {
        "word_count": found,
        "word_length": count(r"[\pL\pN]") / words,
        "sentence_length": words / sentences,
        "readability": 206.835 - 1.015 * words / sentences - 84.6 * count("(?i)[aeiouy]+") / words,
        "sentiment": np.array([score(text)["compound"] for text in openings]),
    }
    return {
        name: pa.array(column.astype(np.float32), mask=np.isnan(column))
        for name, column in values.items()
    }
