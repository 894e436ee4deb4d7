"""Plates and families: which pairs to compare, comparing them, and grouping the results."""
