"""Benchmarks. Each prints ratios that it measured within one run."""
