"""From what users pass to what the core reads, with one adapter for each kind of input."""
