"""What can be done with a stored folder of any kind: load, resume and verify."""
