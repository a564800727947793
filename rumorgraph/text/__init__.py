"""Language models, each loaded once, with their results cached by content."""
