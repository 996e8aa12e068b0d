"""Users' columns to checked, coded rows, from which the tallies are made."""
