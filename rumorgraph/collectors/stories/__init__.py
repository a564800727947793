"""Fetches the pages that fact-checks name."""

from rumorgraph.collectors.stories.collector import StoryPages

__all__ = ["StoryPages"]
