"""Pure functions from arrays to label scores."""
