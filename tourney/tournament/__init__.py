"""Configs, the schedule, and playing blocks in this process or on Ray."""
