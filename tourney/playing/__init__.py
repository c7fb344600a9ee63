"""The one play loop, and the plans that several jobs share."""
