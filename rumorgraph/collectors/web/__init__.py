"""What reading any web site takes: pages, dates, feeds and robots.txt."""
