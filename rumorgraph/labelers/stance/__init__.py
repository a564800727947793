"""Reads whether a post supports, denies, queries or only comments on its story."""
