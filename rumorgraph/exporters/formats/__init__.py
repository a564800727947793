"""A module for each format, and the ways of writing that several share."""
