"""Playing blocks, in this process or on Ray."""
