"""Everything that brings data in: services, crawlers and published archives."""
