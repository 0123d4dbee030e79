"""From the matrix to clusters and their description."""
