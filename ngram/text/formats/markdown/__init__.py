"""Markdown, as writers type it."""
