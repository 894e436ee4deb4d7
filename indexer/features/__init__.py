"""Pure functions from pixels to arrays and attributes."""
