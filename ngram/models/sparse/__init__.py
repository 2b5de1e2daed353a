"""The sparse model: its levels in the form that answers queries, and the search through them."""
