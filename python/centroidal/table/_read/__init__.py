"""From a file or a frame to a sheet of rows."""
