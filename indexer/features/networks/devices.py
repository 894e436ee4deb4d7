"""A network on the device that the user chose. A GPU is trusted only once it has agreed with the processor."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from indexer.errors import PrintroomError
from indexer.features.networks.network import Network
from indexer.features.networks.sessions import CUDA, NO_GPU
from mappings.vectors import to_unit

MIN_AGREEMENT = 0.98  # a cosine; the 8-bit graphs themselves stray by up to 0.01


def on_device(network: Network, device: str) -> Network:
    return replace(network, device=CUDA, half=True) if device == "cuda" else network


@cache
def checked(network: Network, folder: Path | None) -> Network:
    """Half precision overflows silently, and drivers have their faults."""
    if network.half:
        down, across = np.mgrid[:224, :224]
        rings = np.stack([np.hypot(down - 90, across - 120) * 9, down, across * 3], axis=-1).astype(int)
        pictures = [rings.astype(np.uint8), rings.astype(np.uint8).swapaxes(0, 1)[::-1, :, ::-1].copy()]
        expected, found = (
            to_unit(np.array([one.vector for one in form.embed_images(pictures, folder)])) for form in network.forms
        )
        if not (agreement := np.vecdot(expected, found).min()) >= MIN_AGREEMENT:
            raise PrintroomError(
                f"The GPU's vectors differ from the processor's (cosine {agreement:.2f}). Check its driver. {NO_GPU}"
            )
    return network
