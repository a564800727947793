"""X's API v2, in the vocabulary of either version of its OpenAPI description."""
