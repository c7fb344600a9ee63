"""What a user asks for, from a TOML file and options."""
