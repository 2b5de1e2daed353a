"""Word documents: reading them, correcting them, and what a reviewed copy remembers."""
