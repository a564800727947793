"""Features of posts and users that several kinds of graph share."""

from rumorgraph.builders.features.options import FeatureOptions
from rumorgraph.builders.features.posts import PostFeatures
from rumorgraph.builders.features.text import TextFeatures

__all__ = ["FeatureOptions", "PostFeatures", "TextFeatures"]
