"""Checks of what the graphs hold: copies, the verdict itself, and gaps that differ by class."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph.graphs.splits.options import TEST, TRAIN, VAL
from rumorgraph.urls import link_kind
from rumorgraph.validation.audit.clues import CLUES, same_story
from rumorgraph.validation.audit.findings import LEAK_AUC, Contrast, Finding
from rumorgraph.validation.trial import Trial

MAX_COPIED = 0.01  # the share of test stories whose copies in training can move a score
# How rulings are announced. A bare "false" or "fake" is ordinary speech.
VERDICT_WORDS = (
    r"(?i)\bfact[- ]?check|\bdebunk|\bhoax\b|\bpants on fire\b|\bfake news\b|\bsnopes\b"
    r"|\bpolitifact\b|\b(rated|ruled|rating:|verdict:) (mostly |half )?(true|false)\b"
    r"|^\W*(mostly )?(true|false|fake|misleading)\s*[:\]|!–—-]"
)


def copies(trial: Trial) -> Iterator[Finding]:
    same = same_story(trial)
    copied = sum(
        int(np.isin(same[sides == TEST], same[(sides == TRAIN) | (sides == VAL)]).sum())
        for sides in trial.sides
    )
    if copied:
        tested = len(trial.tested.rows)
        yield Finding(
            "duplicate",
            "leak" if copied >= MAX_COPIED * tested else "warning",
            f"{copied:,} of {tested:,} test stories have a copy, a near-copy or another story of "
            "their claim in training or validation.",
            CLUES["duplicate"][1],
        )


def verdicts(trial: Trial, contrast: Contrast) -> Iterator[Finding]:
    targets = trial.targets
    worded = _flags(pc.match_substring_regex(targets["text"], VERDICT_WORDS))
    if contrast.differs(worded, 2):
        yield Finding(
            "verdict",
            "leak",
            "Words that announce a ruling, such as 'fact check' or 'hoax', are in the stories' "
            f"own text, and more in one class: {contrast.shares(worded)}.",
            "Replace such texts with the story as it spread, or leave those stories out.",
        )
    linked = _citing(targets["text"])
    for batch in trial.batches():
        for name, nodes in batch.nodes.items():
            owner = trial.owners(batch, name)
            linked[owner[(owner >= 0) & (_citing(nodes.rows["text"]) > 0)]] = 1
    if count := int(linked[trial.used].sum()):
        yield Finding(
            "factcheck_link",
            "leak" if contrast.differs(linked, 2) else "warning",
            f"{count:,} stories hold a post that links to a fact-check: {contrast.shares(linked)}.",
            "Such posts follow the ruling. Build with a shorter --set hours=N.",
        )
    late = _flags(targets["past_verdict"])
    if count := int(late[trial.used].sum()):
        yield Finding(
            "past_verdict",
            "warning",
            f"{count:,} graphs hold posts from after the ruling: {contrast.shares(late)}.",
            "Replies can repeat a ruling. Build with a shorter --set hours=N.",
        )


def missing(trial: Trial, contrast: Contrast) -> Iterator[Finding]:
    """A value that whole stories of one class lack is a leak; one that some posts lack may be."""
    gaps = {name: share for name, share in _gaps(trial) if np.ptp(share[trial.used])}
    for level, what in (("leak", "the whole story"), ("warning", "some of a story's nodes")):
        found = {}
        for name, share in gaps.items():
            values = (share == 1) * 1.0 if level == "leak" else share
            strength = contrast.strength(values)
            if strength >= LEAK_AUC and contrast.differs(values, len(gaps)):
                found[name] = strength, contrast.shares(values)
        if found:
            worst = max(found, key=lambda name: found[name][0])
            others = f" So is {', '.join(sorted(set(found) - {worst}))}." if len(found) > 1 else ""
            yield Finding(
                "missing",
                "leak" if level == "leak" else "warning",
                f"{worst} is missing for {what} more in one class: {found[worst][1]}.{others}",
                "Collect what is missing, or build without its group: --set features=[...].",
            )
            return


def _gaps(trial: Trial) -> Iterator[tuple[str, np.ndarray]]:
    """For each value that can be unknown, the share of each target's nodes that lack it."""
    for name in ("time", "text"):
        yield f"The story's {name}", _flags(trial.targets[name].is_null())
    size = len(trial.targets) + 1  # the first entry takes the nodes of no target
    for kind in trial.graphs.spec.nodes:
        # What the shape of a graph leaves undefined, such as a root's parent, is no gap.
        collected = [f.name for f in kind.features if f.group not in ("timing", "network")]
        sizes = np.zeros(size)
        lacking: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(size))
        for batch in trial.batches():
            nodes, owner = batch.nodes[kind.name].rows, trial.owners(batch, kind.name) + 1
            if "is_repost" in nodes.column_names:  # it has no text or counts of its own to lack
                owner[_flags(nodes["is_repost"]) > 0] = 0
            sizes += np.bincount(owner, minlength=size)
            for name in collected:
                if name in nodes.column_names and nodes[name].null_count:
                    lacking[name] += np.bincount(owner, _flags(nodes[name].is_null()), size)
        for name, count in lacking.items():
            yield name, (count / np.maximum(sizes, 1))[1:]


def _citing(texts: pa.ChunkedArray) -> np.ndarray:
    """1 for each text with a link to a fact-check."""
    rows = np.flatnonzero(_flags(pc.match_substring(texts, "://")))
    tokens = pc.utf8_split_whitespace(texts.take(rows).combine_chunks())
    is_link = pc.match_substring_regex(tokens.flatten(), "^https?://")
    links = tokens.flatten().filter(is_link).dictionary_encode()
    checks = np.array([link_kind(url) == "factcheck" for url in links.dictionary.to_pylist()], bool)
    owner = np.asarray(pc.list_parent_indices(tokens).filter(is_link))
    citing = np.zeros(len(texts))
    citing[rows[owner[checks[np.asarray(links.indices)]]]] = 1
    return citing


def _flags(values: pa.ChunkedArray) -> np.ndarray:
    return np.asarray(values.fill_null(False), float)
