"""Bluesky: the login's PDS, the AppView, the PLC directory, users' repositories and Jetstream."""
