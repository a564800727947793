"""The journal's record of collection: tasks, cursors, replies and spend."""
