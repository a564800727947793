"""Mastodon, as one server knows it."""
