"""How compositions and figures travelled through a collection, from what is stored of its works."""
