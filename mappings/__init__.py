"""What a work is: its fields, facets and vectors, defined once."""
