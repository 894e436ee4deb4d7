"""SigLIP 2, which puts pictures and texts in any of its languages into one space."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from indexer.features.networks.network import Embedding, Network
from indexer.features.networks.originals import Original
from indexer.features.networks.sessions import graph_files, load, run
from mappings.arrays import Floats, Pixels

CONTEXT = 64  # tokens: the network was trained on texts cut or padded to exactly this many
MAX_CHARACTERS = 64 * CONTEXT  # more than that many tokens can hold


@dataclass(frozen=True, kw_only=True)
class Siglip(Network):
    PATCH_SIDE, RESAMPLING, MEAN, DEVIATION = 16, "BILINEAR", (0.5, 0.5, 0.5), (0.5, 0.5, 0.5)

    tokeniser: Original

    @property
    def originals(self) -> list[Original]:
        return [self.tokeniser, self.weights]

    @property
    def files(self) -> list[str]:
        tables = f"{self.name}-tokens-1.npy", f"{self.name}-tokeniser-1.model"
        return [*graph_files(f"{self.name}-pictures-1", f"{self.name}-texts-1"), *tables]

    def embed_image(self, pixels: Pixels, folder: Path | None = None) -> Embedding:
        pooled, tokens = run(f"{self.name}-pictures-1", folder, self.device, patches=self._patches(pixels, self.grid))
        return Embedding(pooled[0, 0], tokens.reshape(*self.grid, -1))

    def embed_texts(self, texts: Sequence[str], folder: Path | None = None) -> Floats:
        """Unit vectors (texts, width). Case is ignored, and so is whatever follows a text's 63rd token."""
        vectors = np.empty((len(texts), self.width), np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            rows = load(f"{self.name}-tokens-1.npy", folder, _map_table)[self._tokenise(text, folder)]
            tokens = (rows["levels"] * rows["scale"][:, None])[None]
            # Packing the weights takes as long as reading two texts, and a search usually has only one.
            vector[:] = run(f"{self.name}-texts-1", folder, self.device, False, tokens=tokens)[0][0]
            vector /= np.linalg.norm(vector)
        return vectors

    def _tokenise(self, text: str, folder: Path | None) -> list[int]:
        tokeniser = load(f"{self.name}-tokeniser-1.model", folder, _open_tokeniser)
        # A command line's undecodable bytes arrive as lone surrogates, which UTF-8 cannot hold.
        tokens = tokeniser.encode(text[:MAX_CHARACTERS].lower().encode(errors="replace"))[: CONTEXT - 1]
        return [*tokens, tokeniser.eos_id(), *[tokeniser.pad_id()] * (CONTEXT - 1 - len(tokens))]


def _map_table(path: Path) -> Any:
    return np.load(path, mmap_mode="r")


def _open_tokeniser(path: Path) -> Any:
    from sentencepiece import SentencePieceProcessor

    return SentencePieceProcessor(model_proto=path.read_bytes())
