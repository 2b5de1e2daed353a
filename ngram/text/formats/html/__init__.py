"""HTML and XHTML, and the style sheets that hide or restyle their text."""
