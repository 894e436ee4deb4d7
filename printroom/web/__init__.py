"""The reading room: a page, and the JSON API that it uses. Both are thin layers over Collection."""
