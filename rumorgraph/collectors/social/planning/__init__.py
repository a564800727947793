"""What to ask any platform for, worked out from the tables. Nothing here uses the network."""
