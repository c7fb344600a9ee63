"""The rules, as compiled functions over a small state."""
