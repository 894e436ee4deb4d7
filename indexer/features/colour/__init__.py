"""A picture's colour in a painter's terms, after Ivanova (2011) and Itten.

`surround` finds the work within the photograph, `paper` recognises a print, `washes` takes the paper's tone out of
it, and `wheel` bins what is left. `hues`, `harmony`, `qualities` and `contrasts` name what the bins show.
"""

from indexer.features.colour.description import Colour, describe_colour

__all__ = ["Colour", "describe_colour"]
