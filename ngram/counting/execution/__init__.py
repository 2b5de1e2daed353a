"""Where a count runs: its threads or Dask workers, and its scratch files."""
