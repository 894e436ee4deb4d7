"""The neural networks: SigLIP 2 for what a picture shows and a text says, DINOv2 for how a picture is laid out.

`prepare` turns the publishers' weights into 8-bit ONNX graphs, once. The other functions only read those graphs.
"""

from indexer.features.networks.folder import prepare
from indexer.features.networks.pictures import Seen, see_structure, see_subject
from indexer.features.networks.texts import LOGIT_BIAS, LOGIT_SCALE, read_texts

__all__ = ["LOGIT_BIAS", "LOGIT_SCALE", "Seen", "prepare", "read_texts", "see_structure", "see_subject"]
