"""Turns clean old books into drafts like today's, with labelled errors in them."""
