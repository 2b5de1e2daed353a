"""Step 2, propose: small edits that could mend an error, screened down to the plausible ones."""
