"""Measuring the annotation methods on a collection's own labels."""
