"""Runs any collector: order, concurrency, retries, paging, budget, journal and tables."""
