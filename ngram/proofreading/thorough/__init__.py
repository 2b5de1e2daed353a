"""The thorough check: an encoder finds likely errors, and a causal model verifies them."""
