"""Metrics, intervals, curves, cutoffs and tests: NumPy on tallies."""
