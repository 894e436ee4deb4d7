"""Which works was a picture made from? A shortlist by vectors, then dense correspondence and geometry.

docs/methods/sources.md describes the method and gives its figures.
"""

from search.sources.finder import find_sources
from search.sources.matches import Match
from search.sources.pairs import match_pair
from search.sources.views import Region

__all__ = ["Match", "Region", "find_sources", "match_pair"]
