"""X: the paid API v2, and the payloads of every version."""
