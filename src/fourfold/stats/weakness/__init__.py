"""Where a model is really weak, allowing for base rates and for the number of places tried."""
