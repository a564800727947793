"""Reddit's Data API."""
