"""The supervised child process, in which users' code runs."""
