"""Step 1, analyse: a text as arrays of tokens, with what the book and the model say of each."""
