"""A stored tournament, read as tables, replays and a report."""
