"""Tells whether a GraphSet holds real signal or a leak: an audit, reference models and a report."""
