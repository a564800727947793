"""Runs a builder: stages its inputs, builds the shards, then labels, splits and fits."""
