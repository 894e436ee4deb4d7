"""An index run: find the files, tell which work each is, join the catalogue, describe the pictures, annotate."""
