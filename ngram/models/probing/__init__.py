"""KenLM's binaries in its default form, probing hash tables, queried where they lie."""
