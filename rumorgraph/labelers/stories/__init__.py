"""Stories: their links to claims, and the label or the doubts that follow."""
