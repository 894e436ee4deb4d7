"""The primitives of searching, embedded and on Elasticsearch."""
