"""Step 3, rank: the odds that each candidate edit mends a real error."""
