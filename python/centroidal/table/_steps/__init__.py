"""The fitted steps that make up a table model."""
