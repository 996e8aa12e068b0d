"""Choose a cutoff, and find out what the choice is worth on other rows."""
