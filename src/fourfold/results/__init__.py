"""Evaluation and Comparison, with their findings, gates and verdicts."""
