"""Which pictures, and which parts of two pictures, are alike. Pure functions, shared with `search`."""
