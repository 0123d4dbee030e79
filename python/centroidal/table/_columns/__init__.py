"""From the cells of a sheet to a matrix of numbers and codes."""
