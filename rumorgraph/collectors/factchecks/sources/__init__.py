"""The collectors of rulings: feeds, APIs and crawlers. What they read is parsed one level up."""
