"""Six MPEG-7-style descriptors, of a whole picture and of its tiles, and the codebooks that label tiles.

Each module measures a stack of equally sized pictures, so that all tiles are done at once. The values follow the
standard's definitions but not its bit streams: nothing is rounded to its tables.
"""

from indexer.features.mpeg7.codebooks import fit_codebook, quantise
from indexer.features.mpeg7.descriptors import KINDS, describe_tiles, describe_whole
from mappings.fields import DESCRIPTORS

__all__ = ["DESCRIPTORS", "KINDS", "describe_tiles", "describe_whole", "fit_codebook", "quantise"]
