"""Scores of a clustering, and choosing k."""
