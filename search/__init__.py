"""A query in, ranked works and facet counts out."""
