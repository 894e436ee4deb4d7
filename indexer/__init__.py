"""Pictures and catalogues in, indexed works out."""
