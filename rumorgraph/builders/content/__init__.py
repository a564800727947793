"""The graphs that need no cascade: of texts and of reviews."""
