"""Fits the shipped stance models, and scores them on RumourEval 2019."""
