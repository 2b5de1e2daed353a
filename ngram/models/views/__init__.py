"""Models as seen through another dictionary's ids."""
