"""What the graphs of texts and of reviews share."""
