"""Writing a transformer as an ONNX graph whose large products run in 8 bits, or all in half precision for a GPU.

Weights have a scale per output channel. Activations have a scale per token, found as the graph runs: a few tokens
are far larger than the rest, and one scale for all would flatten the others. Biases are left to the operator
that follows each product. Every value has the shape (batch, tokens, channels), and in 8 bits the batch is one.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnx
from numpy.typing import ArrayLike
from onnx import external_data_helper, helper, numpy_helper

from mappings.arrays import Floats, Mask, Vectors

FUSED = "com.microsoft"  # the domain of ONNX Runtime's own operators
HEAD_WIDTH = 64  # in both networks, as is the next
NORM_EPSILON = 1e-6
GELU_FLOOR = 0.17  # GELU never falls below minus this
GELU_ZERO = 32  # so its output needs few of the 256 levels below zero
SMALLEST_SCALE = 1e-12
INLINE_BYTES = 1024  # shapes and axes must stay in the graph's own file

Value = str  # the name of a tensor in the graph


class Affine(NamedTuple):
    """A linear layer, with weight (outputs, inputs), or a layer norm, with weight (channels,)."""

    weight: Floats
    bias: Floats


class Block(NamedTuple):
    """One layer of a transformer that normalises before attention and before its perceptron."""

    attention_norm: Affine
    query: Affine
    key: Affine
    value: Affine
    output: Affine
    perceptron_norm: Affine
    widen: Affine
    narrow: Affine
    exact: bool = False  # whether its products stay in float32


class Quantised(NamedTuple):
    """Activations as (levels - zero) * scales."""

    levels: Value
    scales: Value
    zero: Value


def quantise_rows(matrix: Floats, paired: bool = True) -> tuple[Vectors, Floats]:
    """Levels (rows, columns) and scales (rows,) whose product is close to the matrix.

    Without VNNI, x86 adds the products of neighbouring weights in 16 bits, so each pair's sum must fit a byte too.
    """
    peaks = np.abs(np.hstack([matrix, matrix[:, ::2] + matrix[:, 1::2]]) if paired else matrix).max(axis=1)
    scales = np.maximum(peaks / 127, SMALLEST_SCALE)
    return np.rint(matrix / scales[:, None]).astype(np.int8), scales


class Graph:
    """A graph under construction. `gelu` names the fused operator: BiasGelu is exact, FastGelu the tanh form."""

    def __init__(self, gelu: str = "FastGelu", half: bool = False) -> None:
        self._gelu, self._half = gelu, half
        self.batch = "batch" if half else 1
        self._model = helper.make_model(
            onnx.GraphProto(name="printroom"),
            ir_version=10,
            opset_imports=[helper.make_opsetid("", 21), helper.make_opsetid(FUSED, 1)],
        )
        self._graph = self._model.graph

    def input(self, name: str, shape: Sequence[int | str], kind: int = onnx.TensorProto.FLOAT) -> Value:
        self._graph.input.append(helper.make_tensor_value_info(name, kind, shape))
        halved = self._half and kind == onnx.TensorProto.FLOAT
        return self.apply("Cast", name, to=onnx.TensorProto.FLOAT16) if halved else name

    def repeated(self, array: Floats, like: Value) -> Value:
        """A constant (1, tokens, channels), once for each picture of a batch."""
        return self.apply("Expand", array, self.apply("Concat", self.apply("Shape", like, end=1), [1, 1], axis=0))

    def constant(self, array: ArrayLike) -> Value:
        name, values = f"c{len(self._graph.initializer)}", np.asarray(array)
        if self._half and values.dtype.kind == "f":
            values = values.astype(np.float16)
        self._graph.initializer.append(numpy_helper.from_array(values, name))
        return name

    def apply(self, operator: str, *inputs: Value | ArrayLike, **attributes: Any) -> Value:
        """Add a node. Inputs that are not values of the graph become constants."""
        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        output = f"v{len(self._graph.node)}"
        self._graph.node.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def save(self, path: Path, *outputs: Value) -> None:
        """Write the graph, with its weights in a file beside it that ONNX Runtime can map."""
        if self._half:
            outputs = tuple(self.apply("Cast", each, to=onnx.TensorProto.FLOAT) for each in outputs)
        self._graph.output.extend(helper.make_tensor_value_info(each, onnx.TensorProto.FLOAT, None) for each in outputs)
        weights = path.with_suffix(".weights")
        weights.write_bytes(b"")  # onnx appends to what an interrupted run left
        for tensor in self._graph.initializer:
            if len(tensor.raw_data) > INLINE_BYTES:
                external_data_helper.set_external_data(tensor, weights.name)
        onnx.save(self._model, path)

    def linear(self, tokens: Value, layer: Affine) -> Value:
        """A linear layer in float32."""
        return self.apply("Add", self.product(tokens, layer), layer.bias)

    def norm(self, tokens: Value, norm: Affine) -> Value:
        return self.apply("LayerNormalization", tokens, *norm, epsilon=NORM_EPSILON)

    def add_and_norm(self, stream: Value, update: Value, bias: Floats, norm: Affine) -> tuple[Value, Value]:
        """The sum of stream, update and bias, and that sum normalised."""
        # The fused SkipLayerNormalization takes several times as long as these three.
        total = self.apply("Add", stream, self.apply("Add", update, bias))
        return total, self.norm(total, norm)

    def quantise(self, tokens: Value, *, after_gelu: bool = False) -> Quantised:
        zero, least = (GELU_ZERO, GELU_FLOOR / GELU_ZERO) if after_gelu else (128, SMALLEST_SCALE)
        peaks = self.apply("ReduceMax", tokens if after_gelu else self.apply("Abs", tokens), [2])
        scales = self.apply("Max", self.apply("Div", peaks, np.float32(255 - zero)), np.float32(least))
        flat = self.apply("Reshape", scales, [-1])
        zeros = self.apply("Expand", np.uint8(zero), self.apply("Shape", flat))
        levels = self.apply("QuantizeLinear", tokens, flat, zeros, axis=1)
        return Quantised(levels, scales, self.constant(np.uint8(zero)))

    def product(self, tokens: Value | Quantised, layer: Affine) -> Value:
        """A linear layer without its bias, in 8 bits if the tokens are."""
        if not isinstance(tokens, Quantised):
            return self.apply("MatMul", tokens, layer.weight.T)
        levels, scales = quantise_rows(layer.weight)
        inputs = tokens.levels, levels.T, tokens.scales, scales, tokens.zero, np.int8(0)
        return self.apply("MatMulIntegerToFloat", *inputs, domain=FUSED)

    def operand(self, tokens: Value, block: Block, *, after_gelu: bool = False) -> Value | Quantised:
        """Tokens in the precision of a block's products."""
        return tokens if block.exact or self._half else self.quantise(tokens, after_gelu=after_gelu)

    def attend(
        self, askers: Value | Quantised, tokens: Value | Quantised, block: Block, hidden: Mask | None = None
    ) -> Value:
        """The attention of `askers` to `tokens`, without the output's bias. `hidden` is (askers, tokens)."""
        layers = block.query, block.key, block.value
        mixed = self.apply(
            "MultiHeadAttention",
            *map(self.product, (askers, tokens, tokens), layers, strict=False),
            np.concatenate([layer.bias for layer in layers]),
            *(() if hidden is None else ("", np.where(hidden, -1e4, 0).astype(np.float32)[None, None])),
            num_heads=len(block.query.bias) // HEAD_WIDTH,
            domain=FUSED,
        )
        return self.product(self.operand(mixed, block), block.output)

    def perceptron(self, tokens: Value, block: Block) -> Value:
        """The block's two-layer perceptron, without the last bias."""
        wide = self.product(self.operand(tokens, block), block.widen)
        wide = self.apply(self._gelu, wide, block.widen.bias, domain=FUSED)
        return self.product(self.operand(wide, block, after_gelu=True), block.narrow)

    def encode(self, stream: Value, blocks: Sequence[Block], last_norm: Affine) -> Value:
        """Tokens after all the blocks and the last norm."""
        norms = [*(block.attention_norm for block in blocks), last_norm]
        normed = self.norm(stream, norms[0])
        for block, next_norm in zip(blocks, norms[1:], strict=True):
            tokens = self.operand(normed, block)
            update = self.attend(tokens, tokens, block)
            stream, normed = self.add_and_norm(stream, update, block.output.bias, block.perceptron_norm)
            stream, normed = self.add_and_norm(stream, self.perceptron(normed, block), block.narrow.bias, next_norm)
        return normed
