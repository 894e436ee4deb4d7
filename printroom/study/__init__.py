"""Statistics, classifiers and maps of a collection."""
