"""From files and catalogues to works: which file is which work, and which rows describe it."""
