"""The exact move search, compiled with Numba."""
