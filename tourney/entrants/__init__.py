"""What an entrant is: finding a strategy, sealing its files, and loading it from them."""
