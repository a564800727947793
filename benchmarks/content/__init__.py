"""Measures the graphs of texts and reviews on public data."""
