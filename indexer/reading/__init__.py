"""Picture files, catalogue tables and dates."""
