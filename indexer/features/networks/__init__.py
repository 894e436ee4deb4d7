"""The neural networks: SigLIP 2 for what a picture shows and a text says, DINOv2 for how a picture is laid out.

`prepare` turns the publishers' weights into 8-bit ONNX graphs, once. Another model is one more entry here.
"""

from indexer.features.networks.dino import Dino
from indexer.features.networks.network import Embedding, Network
from indexer.features.networks.originals import Original
from indexer.features.networks.preparation import prepare
from indexer.features.networks.siglip import Siglip

_SIGLIP = "google/siglip2-base-patch16-224", "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"
_SIGLIP_LARGE = "google/siglip2-large-patch16-256", "787800c8990e6f058423089178e718139608408c"
_DINO = "facebook/dinov2-small", "ed25f3a31f01632728cabb09d1542f84ab7b0056"

SIGLIP = Siglip(
    name="siglip2",
    weights=Original(
        *_SIGLIP, "model.safetensors", 1_500_800_904, "612923381c76ec5a9bed335d1c48827e3f2e506ac31b044b63b2031fadee6a0b"
    ),
    tokeniser=Original(
        *_SIGLIP, "tokenizer.model", 4_241_003, "61a7b147390c64585d6c3543dd6fc636906c9af3865a5548f27f31aee1d4c8e2"
    ),
    depth=12,
    width=768,
    grid=(14, 14),
)
SIGLIP_LARGE = Siglip(
    name="siglip2-large",
    weights=Original(
        *_SIGLIP_LARGE,
        "model.safetensors",
        3_526_204_360,
        "fa34f822f016dbb167d8d0e3a8af99b5e199aa28573360d4295252b9ec418e2a",
    ),
    tokeniser=SIGLIP.tokeniser,
    depth=24,
    width=1024,
    grid=(16, 16),
)
DINO = Dino(
    name="dinov2",
    weights=Original(
        *_DINO, "model.safetensors", 88_249_960, "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"
    ),
    depth=12,
    width=384,
    grid=(16, 16),
)
SUBJECT_NETWORKS = {"base": SIGLIP, "large": SIGLIP_LARGE}  # by the name that users give
NETWORKS = (SIGLIP, DINO)  # by default

__all__ = ["DINO", "NETWORKS", "SIGLIP", "SUBJECT_NETWORKS", "Embedding", "Network", "prepare"]
