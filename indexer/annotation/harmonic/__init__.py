"""The default method: the harmonic solution over the collection's neighbour graph, with a learnt prior.

`neighbour_graph` places the works and joins them. `evidence` gathers what speaks for a label: `prior` learns it from
its examples and its name, and `propagation` carries it along the graph. `scores` turns that into probabilities, by
`calibration`, or by `scarce` if the examples are too few, and `outsiders` lowers those of works that show none of the
labels. `solution` does all this for a column, and after a change only what `incremental` cannot spare it.
`thresholds` picks the predictions.
"""

from indexer.annotation.harmonic.method import harmonic
from indexer.annotation.harmonic.neighbour_graph import NeighbourGraph, build_graph
from indexer.annotation.harmonic.support import supporters

__all__ = ["NeighbourGraph", "build_graph", "harmonic", "supporters"]
