"""From ratings to verdicts, from verdicts to the labels of stories, and the stances of posts."""

from rumorgraph.labelers.verdicts import normalize_verdict
from rumorgraph.labelers.verdicts.verdict import Verdict

__all__ = ["Verdict", "normalize_verdict"]
