"""Results in words, and as the blocks that the terminal and Markdown draw."""
