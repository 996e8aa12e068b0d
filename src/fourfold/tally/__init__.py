"""Coded rows, and the summaries that they are reduced to. Statistics are functions of these."""
