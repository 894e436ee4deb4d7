"""The default method: the harmonic solution over the collection's neighbour graph, with a learnt prior.

`layout` places the works and joins them; `prior` learns each label from its examples and its name; `spreading` carries
the known labels along the graph; `calibration` weighs the two into probabilities, or `scarce` if the examples are too
few for that; `deciding` picks the predictions.
"""

from indexer.annotation.harmonic.layout import Layout, layout_of
from indexer.annotation.harmonic.method import harmonic
from indexer.annotation.harmonic.support import supporters

__all__ = ["Layout", "harmonic", "layout_of", "supporters"]
