"""Any kind of graph as a stream of timed events, or as cumulative snapshots of that stream."""
