"""SigLIP 2 and DINOv2, rebuilt from their published weights as ONNX graphs."""

import shutil
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from onnx import TensorProto
from safetensors import safe_open

from indexer.features.networks.graph import Affine, Block, Graph, Value, quantise_rows
from indexer.features.networks.network import Network
from indexer.features.networks.originals import Original
from indexer.features.networks.siglip import CONTEXT, Siglip
from indexer.progress import Progress
from mappings.arrays import Floats
from mappings.regions import regions

# Patches of bare paper differ so little that rounding them in the first block changes what a network sees: for a
# blank sheet DINOv2's cosine to float32 is 0.88 with that block in 8 bits, and 0.998 without.
EXACT_BLOCKS = 1
VOCABULARY = 256_000
TOKENS_AT_ONCE = 8_000
# Layers in the order of Block's fields.
SIGLIP_LAYERS = (
    "layer_norm1",
    *(f"self_attn.{name}_proj" for name in ("q", "k", "v", "out")),
    *("layer_norm2", "mlp.fc1", "mlp.fc2"),
)
DINO_LAYERS = (
    "norm1",
    *(f"attention.attention.{name}" for name in ("query", "key", "value")),
    *("attention.output.dense", "norm2", "mlp.fc1", "mlp.fc2"),
)


class Weights:
    """The tensors of a safetensors file whose names share a prefix."""

    def __init__(self, network: Network, path: Path, prefix: str = "") -> None:
        self.network, self._path, self._prefix = network, path, prefix

    def tensor(self, name: str, rows: slice = slice(None)) -> Floats:
        # Opened anew each time, so that the pages already read leave this process's memory.
        with safe_open(self._path, "numpy") as file:
            return np.asarray(file.get_slice(self._prefix + name)[rows])

    def layer(self, name: str) -> Affine:
        return Affine(self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias"))

    def blocks(self, prefix: str, layers: tuple[str, ...], exact: int = 0) -> list[Block]:
        """Every block, with the first `exact` of them kept in float32."""
        return [
            Block._make([*(self.layer(f"{prefix}.{depth}.{name}") for name in layers), depth < exact])
            for depth in range(self.network.depth)
        ]


def convert(networks: list[Network], originals: Mapping[Original, Path], folder: Path, progress: Progress) -> None:
    """Write the networks' converted files into the folder."""
    folder.mkdir(exist_ok=True)
    steps = []
    for network in networks:
        name, original = network.name, originals[network.weights]
        if isinstance(network, Siglip):
            shutil.copyfile(originals[network.tokeniser], folder / f"{name}-tokeniser-1.model")
            steps += [
                *(
                    (_write_subject, Weights(one, original, "vision_model."), f"{one.graph}.onnx")
                    for one in network.forms
                ),
                (_write_text, Weights(network, original, "text_model."), f"{name}-texts-2.onnx"),
                (_write_tokens, Weights(network, original, "text_model."), f"{name}-tokens-1.npy"),
            ]
        else:
            steps += [
                *((_write_structure, Weights(one, original), f"{one.graph}.onnx") for one in network.forms),
                (_write_positions, Weights(network, original), f"{name}-positions-1.onnx"),
            ]
    stage = "Converting the models"
    progress(stage, 0, len(steps))
    for done, (write, weights, name) in enumerate(steps, 1):
        write(weights, folder / name)
        progress(stage, done, len(steps))
    for network in networks:
        if isinstance(network, Siglip):
            np.save(folder / f"{network.name}-meaningless-1.npy", network.meaningless(folder))


def _embed_patches(graph: Graph, convolution: Affine) -> Value:
    """Tokens from an input of flattened patches, each laid out as (height, width, colour)."""
    weight = convolution.weight.transpose(0, 2, 3, 1).reshape(len(convolution.bias), -1)
    return graph.linear(
        graph.input("patches", (graph.batch, "count", weight.shape[1])), Affine(weight, convolution.bias)
    )


def _write_subject(weights: Weights, path: Path) -> None:
    graph = Graph(half=weights.network.half)
    tokens = _embed_patches(graph, weights.layer("embeddings.patch_embedding"))
    tokens = graph.apply("Add", tokens, weights.tensor("embeddings.position_embedding.weight"))
    last_norm = weights.layer("post_layernorm")
    tokens = graph.encode(tokens, weights.blocks("encoder.layers", SIGLIP_LAYERS, EXACT_BLOCKS), last_norm)

    # The pooling head is one more block, in which a learned probe attends to the patches.
    query, key, value = map(
        Affine,
        *(np.split(weights.tensor(f"head.attention.in_proj_{part}"), 3) for part in Affine._fields),
        strict=False,
    )
    rest = (weights.layer(f"head.{name}") for name in ("attention.out_proj", "layernorm", "mlp.fc1", "mlp.fc2"))
    head = Block._make([last_norm, query, key, value, *rest, False])
    # It looks at the whole picture, and then at each region alone.
    rows, columns = weights.network.grid
    boxes = [(0, 0, columns, rows), *regions(weights.network.width, columns, rows)]
    hidden = np.ones((len(boxes), rows, columns), bool)
    for outside, (x, y, w, h) in zip(hidden, boxes, strict=True):
        outside[y : y + h, x : x + w] = False
    probes = graph.operand(graph.repeated(weights.tensor("head.probe").repeat(len(boxes), axis=1), tokens), head)
    attended = graph.attend(probes, graph.operand(tokens, head), head, hidden.reshape(len(boxes), -1))
    pooled = graph.apply("Add", attended, head.output.bias)
    update = graph.apply("Add", graph.perceptron(graph.norm(pooled, head.perceptron_norm), head), head.narrow.bias)
    graph.save(path, graph.apply("Add", pooled, update), tokens)


def _write_text(weights: Weights, path: Path) -> None:
    graph = Graph()
    tokens = graph.input("tokens", (1, CONTEXT, weights.network.width))
    tokens = graph.apply("Add", tokens, weights.tensor("embeddings.position_embedding.weight"))
    tokens = graph.encode(tokens, weights.blocks("encoder.layers", SIGLIP_LAYERS), weights.layer("final_layer_norm"))
    graph.save(path, graph.linear(graph.apply("Gather", tokens, CONTEXT - 1, axis=1), weights.layer("head")))


def _write_tokens(weights: Weights, path: Path) -> None:
    """The table of token embeddings, kept outside the graph so that a query reads only its own rows."""
    table = np.empty(VOCABULARY, [("scale", "<f4"), ("levels", "i1", weights.network.width)])
    for start in range(0, VOCABULARY, TOKENS_AT_ONCE):
        rows = slice(start, start + TOKENS_AT_ONCE)
        embeddings = weights.tensor("embeddings.token_embedding.weight", rows)
        table["levels"][rows], table["scale"][rows] = quantise_rows(embeddings, paired=False)
    np.save(path, table)


def _write_structure(weights: Weights, path: Path) -> None:
    graph = Graph("BiasGelu", weights.network.half)
    patches = _embed_patches(graph, weights.layer("embeddings.patch_embeddings.projection"))
    first = weights.tensor("embeddings.cls_token") + weights.tensor("embeddings.position_embeddings")[:, :1]
    patches = graph.apply("Add", patches, graph.input("positions", (1, "count", first.shape[-1])))

    def scaled(layer: Affine, name: str) -> Affine:
        gains = weights.tensor(f"encoder.layer.{name}.lambda1")
        return Affine(layer.weight * gains[:, None], layer.bias * gains)

    blocks = [
        block._replace(
            output=scaled(block.output, f"{depth}.layer_scale1"), narrow=scaled(block.narrow, f"{depth}.layer_scale2")
        )
        for depth, block in enumerate(weights.blocks("encoder.layer", DINO_LAYERS, EXACT_BLOCKS))
    ]
    tokens = graph.apply("Concat", graph.repeated(first, patches), patches, axis=1)
    graph.save(path, graph.encode(tokens, blocks, weights.layer("layernorm")))


def _write_positions(weights: Weights, path: Path) -> None:
    """DINOv2's square of position embeddings, resized to any grid. ONNX's default cubic is PyTorch's bicubic."""
    graph = Graph()
    learned = weights.tensor("embeddings.position_embeddings")[0, 1:]
    side, width = round(len(learned) ** 0.5), learned.shape[1]
    sizes = graph.apply("Concat", [1, width], graph.input("grid", (2,), TensorProto.INT64), axis=0)
    resized = graph.apply("Resize", learned.T.reshape(1, width, side, side), "", "", sizes, mode="cubic")
    graph.save(path, graph.apply("Transpose", graph.apply("Reshape", resized, [1, width, -1]), perm=(0, 2, 1)))
