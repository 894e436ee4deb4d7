"""The default method: the harmonic solution over the collection's neighbour graph, with a learnt prior.

`layout` places the works and joins them. `evidence` gathers what speaks for a label: `prior` learns it from its
examples and its name, and `spreading` carries it along the graph. `weighing` turns that into probabilities, by
`calibration`, or by `scarce` if the examples are too few. `solution` does all this for a column, and after a change
only what `nudging` cannot spare it. `deciding` picks the predictions.
"""

from indexer.annotation.harmonic.layout import Layout, layout_of
from indexer.annotation.harmonic.method import harmonic
from indexer.annotation.harmonic.support import supporters

__all__ = ["Layout", "harmonic", "layout_of", "supporters"]
