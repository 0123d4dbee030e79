"""From the clusters to a file or a report."""
