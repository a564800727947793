"""Chooses what to collect for, so that time and topic do not give the class away."""
