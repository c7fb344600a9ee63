"""Which games a tournament plays: its manifest and its schedule."""
