"""Importers of the user's own tables."""
