"""Narrows the stories to one topic, or to those near one story."""

from typing import Self

import numpy as np
import pyarrow as pa
from pydantic import Field, model_validator

from rumorgraph.builders.base import GraphOptions
from rumorgraph.builders.content.alike import tf_idf
from rumorgraph.errors import InputError, needs_extra
from rumorgraph.graphs.targets import codes


class ChoiceOptions(GraphOptions):
    topic: str | None = None
    """Keep the stories of the LDA topic that has most uses of this word."""
    topics: int = Field(10, ge=2, le=200)
    """How many topics LDA finds."""
    near: str | None = None
    """Keep the story with this id, and those whose words are most like its own."""
    nearest: int = Field(100, ge=1)
    """How many stories `near` keeps besides that one."""

    @model_validator(mode="after")
    def _one_choice(self) -> Self:
        if self.topic and self.near:
            raise ValueError("choose `topic` or `near`, not both")
        return self


def choose(stories: pa.Table, options: ChoiceOptions) -> pa.Table:
    if options.topic:
        return stories.filter(_of_topic(stories["text"].to_pylist(), options.topic, options.topics))
    if not options.near:
        return stories
    (seed,) = codes(pa.array([options.near]), stories["story_id"].combine_chunks())
    if seed < 0:
        raise InputError(f"`near` names {options.near!r}, and no story with a text has that id.")
    weights = tf_idf(stories["text"])
    cosines = (weights @ weights[[seed]].T).toarray().ravel()
    cosines[seed] = np.inf
    return stories.take(np.sort(np.argsort(-cosines, kind="stable")[: options.nearest + 1]))


def _of_topic(texts: list[str], word: str, topics: int) -> np.ndarray:
    with needs_extra("models", "Finding topics"):
        from sklearn.decomposition import LatentDirichletAllocation
        from sklearn.feature_extraction.text import CountVectorizer
    counter = CountVectorizer(stop_words="english")
    words = counter.build_analyzer()
    asked = words(word)
    if len(asked) != 1 or not any(asked[0] in words(text) for text in texts):
        raise InputError(
            f"`topic` takes one word that the stories use, other than a stop word: not {word!r}."
        )
    lda = LatentDirichletAllocation(topics, random_state=0)
    shares = lda.fit_transform(counter.fit_transform(texts))
    topic = lda.components_[:, counter.vocabulary_[asked[0]]].argmax()
    return np.asarray(shares.argmax(axis=1) == topic)
