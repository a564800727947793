"""Which claim a story is about, and whether it supports, denies or only discusses it."""
