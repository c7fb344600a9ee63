"""For the author of one strategy: start it, check it, debug it, ask it and play it."""
