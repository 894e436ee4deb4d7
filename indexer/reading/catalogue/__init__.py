"""Catalogue files: their tables, headings, dates and makers, and which picture each row describes."""
