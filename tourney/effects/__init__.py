"""What each kind of decision is worth, found by handing a seat over to another strategy."""
