"""What a user does. Each job has a file or a folder of its name, and all share one play loop."""
