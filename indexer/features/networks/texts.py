"""Texts in any of SigLIP 2's languages, as vectors in the space of `see_subject`.

sigmoid(LOGIT_SCALE * cosine + LOGIT_BIAS) is the network's own estimate that a text is a picture's caption.
"""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from indexer.features.networks.folder import Converted
from indexer.features.networks.sessions import load, run
from mappings.arrays import Floats

LOGIT_SCALE = math.exp(4.7244534)  # both from the published weights
LOGIT_BIAS = -16.771725
WIDTH = 768
CONTEXT = 64  # tokens: the network was trained on texts cut or padded to exactly this many
MOST_CHARACTERS = 64 * CONTEXT  # more than that many tokens can hold


def read_texts(texts: Sequence[str], folder: Path | None = None) -> Floats:
    """Unit vectors (texts, 768). Case is ignored, and so is whatever follows a text's 63rd token."""
    vectors = np.empty((len(texts), WIDTH), np.float32)
    for vector, text in zip(vectors, texts, strict=True):
        rows = load(Converted.TOKENS, folder, _map_table)[_tokenise(text, folder)]
        vector[:] = run(Converted.TEXT, folder, tokens=(rows["levels"] * rows["scale"][:, None])[None])[0][0]
        vector /= np.linalg.norm(vector)
    return vectors


def _tokenise(text: str, folder: Path | None) -> list[int]:
    tokeniser = load(Converted.TOKENISER, folder, _open_tokeniser)
    # A command line's undecodable bytes arrive as lone surrogates, which UTF-8 cannot hold.
    tokens = tokeniser.encode(text[:MOST_CHARACTERS].lower().encode(errors="replace"))[: CONTEXT - 1]
    return [*tokens, tokeniser.eos_id(), *[tokeniser.pad_id()] * (CONTEXT - 1 - len(tokens))]


def _map_table(path: Path) -> Any:
    return np.load(path, mmap_mode="r")


def _open_tokeniser(path: Path) -> Any:
    from sentencepiece import SentencePieceProcessor

    return SentencePieceProcessor(model_proto=path.read_bytes())
