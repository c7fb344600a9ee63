"""What a user does: run, resume, compare, check, tune and replay."""
