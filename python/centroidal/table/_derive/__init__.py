"""Deriving the rows to cluster from those of a file: by a query, or one for each key."""
