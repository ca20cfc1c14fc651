"""Scores boxes against labels."""
