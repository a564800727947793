"""Claims: their rulings, their near-duplicates, and the class that each one has."""
