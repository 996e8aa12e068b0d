"""Tests of the gap between models that were judged on the same rows."""
