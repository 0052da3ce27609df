from pathlib import Path

import numpy
import onnx
import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def broken_attention():
    return ROOT / "resources/examples/broken_attention.onnxtxt"


@pytest.fixture
def proto_of():
    def parse(graph):
        return onnx.parser.parse_model('<ir_version: 9, opset_import: ["" : 18]>' + graph)

    return parse


@pytest.fixture
def dense(proto_of):
    return proto_of("""
        dense (float[batch, 2] x) => (float[batch, 3] y)
        <float[2, 3] w = {1, 2, 3, 4, 5, 6}>
        {
            [copy] same = Identity (x)
            [layer] h = MatMul (same, w)
            [gate] s = Sigmoid (h)
            [silu] y = Mul (h, s)
        }""")


@pytest.fixture
def heavy(proto_of):
    """Its weight is large enough to be kept apart."""
    proto = proto_of("g (float[batch, 64] x) => (float[batch, 128] y) { y = MatMul (x, w) }")
    weight = numpy.arange(64 * 128, dtype=numpy.float32).reshape(64, 128)
    proto.graph.initializer.append(onnx.numpy_helper.from_array(weight, "w"))
    return proto
