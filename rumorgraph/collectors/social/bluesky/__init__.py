"""Bluesky, through the AT Protocol's HTTP API and Jetstream."""
