"""How well a work's group can be told from its picture, by what rules, and from which part of the picture."""

from printroom.study.prediction.sampling import MAX_WORKS
from printroom.study.prediction.significance import TileSignificance, tile_significance
from printroom.study.prediction.trials import Trial, predict_groups

__all__ = ["MAX_WORKS", "TileSignificance", "Trial", "predict_groups", "tile_significance"]
