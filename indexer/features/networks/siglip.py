"""SigLIP 2, which puts pictures and texts in any of its languages into one space."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from indexer.features.networks.network import Embedding, Grid, Network
from indexer.features.networks.originals import Original
from indexer.features.networks.sessions import CPU, graph_files, load, model_folder, run
from mappings.arrays import Floats
from mappings.vectors import to_unit

CONTEXT = 64  # tokens: the network was trained on texts cut or padded to exactly this many
MAX_CHARACTERS = 64 * CONTEXT  # more than that many tokens can hold
CAPTIONS = ("{}", "an artwork depicting {}")
# Any text is somewhat like some pictures. These stand for what a text that means nothing has in common with them.
MEANINGLESS = (
    "fnord",
    "xkcd vbnm",
    "lorem ipsum",
    "trelmick",
    "0x3f 992",
    "Hans Brumlow",
    "Marta Ollivetti",
    "untitled",
)
MEANINGLESS_SHARE = 0.85


@dataclass(frozen=True, kw_only=True)
class Siglip(Network):
    PATCH_SIDE, RESAMPLING, MEAN, DEVIATION = 16, "BILINEAR", (0.5, 0.5, 0.5), (0.5, 0.5, 0.5)

    tokeniser: Original

    @property
    def originals(self) -> list[Original]:
        return [self.tokeniser, self.weights]

    @property
    def files(self) -> list[str]:
        tables = f"{self.name}-tokens-1.npy", f"{self.name}-tokeniser-1.model", f"{self.name}-meaningless-1.npy"
        return [*graph_files(*(one.graph for one in self.forms), f"{self.name}-texts-2"), *tables]

    def _embed_batch(self, patches: Floats, folder: Path | None, grid: Grid) -> list[Embedding]:
        batch = zip(*run(self.graph, folder, self.device, patches=patches), strict=True)
        return [Embedding(pooled[0], tokens.reshape(*grid, -1), pooled[1:]) for pooled, tokens in batch]

    def embed_texts(self, texts: Sequence[str], folder: Path | None = None) -> Floats:
        """Unit vectors (texts, width). Case is ignored, and so is whatever follows a text's 63rd token."""
        vectors = np.empty((len(texts), self.width), np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            rows = load(f"{self.name}-tokens-1.npy", folder, _map_table)[self._tokenise(text, folder)]
            tokens = (rows["levels"] * rows["scale"][:, None])[None]
            # Packing the weights takes as long as reading two texts, and a search usually has only one.
            vector[:] = run(f"{self.name}-texts-2", folder, CPU, False, tokens=tokens)[0][0]
            vector /= np.linalg.norm(vector)
        return vectors

    def embed_captioned(self, texts: Sequence[str], folder: Path | None = None) -> Floats:
        """(texts, width): each as it stands and as a caption, together."""
        vectors = self.embed_texts([caption.format(text) for text in texts for caption in CAPTIONS], folder)
        return to_unit(vectors.reshape(len(texts), len(CAPTIONS), -1).mean(axis=1))

    def distinctive(self, vectors: Floats, folder: Path | None = None) -> Floats:
        """Texts' unit vectors, less what any text would have. Little is left of nonsense, and zero stays zero."""
        meaningless = self.meaningless(folder)
        return np.asarray(vectors - MEANINGLESS_SHARE * meaningless * vectors.any(axis=-1, keepdims=True))

    def meaningless(self, folder: Path | None) -> Floats:
        """`prepare` stores it, as working it out takes over a second."""
        if (stored := model_folder(folder) / f"{self.name}-meaningless-1.npy").exists():
            return np.asarray(load(stored.name, folder, _map_table))
        return np.asarray(self.embed_captioned(MEANINGLESS, folder).mean(axis=0))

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
