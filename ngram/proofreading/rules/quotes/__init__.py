"""The rule for quotation marks: pairing them, and placing one that is missing."""
