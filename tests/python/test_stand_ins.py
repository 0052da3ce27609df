import numpy
import onnx
import pytest

import fixpoint

NORMALISED = """
    g (float[n, 1, h, 4] x) => (float[n, 1, h, 4] y, float[n, 1, h, 4] extra)
    <float[1, 1, 1, 1] w = {2}, float[1] one = {1}, float[1] half = {0.5}>
    {
        c = Conv (x, w)
        y = BatchNormalization (c, half, one, half, one)
        extra = Relu (x)
    }"""


def operators_of(proto):
    return [node.op_type for node in proto.graph.node]


def test_infer_shapes_stands_in_for_onnx(dense, broken_attention):
    typed = fixpoint.infer_shapes(dense, strict_mode=True, data_prop=True)
    assert typed.graph.value_info == onnx.shape_inference.infer_shapes(dense).graph.value_info
    with pytest.raises(fixpoint.Error, match="errors"):
        fixpoint.infer_shapes(broken_attention, strict_mode=True)


def test_simplify_stands_in_for_onnxsim(dense):
    small, same = fixpoint.simplify(dense, overwrite_input_shapes={"x": [5, 2]})
    onnx.checker.check_model(small, full_check=True)
    assert same
    assert operators_of(small) == ["MatMul", "Sigmoid", "Mul"]
    assert fixpoint.open(small).type_of("y").shape == (5, 3)


def test_simplify_does_not_call_the_same_what_it_could_not_run(dense):
    dense.graph.node[2].domain = "ours"
    dense.opset_import.append(onnx.helper.make_opsetid("ours", 1))
    with pytest.warns(fixpoint.ModelWarning, match="not checked"):
        _, same = fixpoint.simplify(dense)
    assert not same
    assert fixpoint.simplify(dense, 0)[1]


@pytest.mark.parametrize(
    ("arguments", "shape"),
    [
        ({"overwrite_input_shapes": {"x": [0, 1, 8, -1]}}, ("n", 1, 8, 4)),
        ({"input_shapes": {None: numpy.array([2, 1, 8, 4])}}, (2, 1, 8, 4)),
        ({"test_input_shapes": {"x": [2, 1, 8, 4]}, "check_n": 2}, ("n", 1, "h", 4)),
    ],
)
def test_shapes_mean_what_they_do_to_onnxsim(proto_of, arguments, shape):
    small, same = fixpoint.simplify(proto_of(NORMALISED), **arguments)
    assert same
    assert fixpoint.open(small).type_of("y").shape == shape


@pytest.mark.parametrize(
    ("arguments", "operators"),
    [
        ({"dynamic_input_shape": True, "skipped_optimizers": ["fuse_qkv"]}, "Conv Relu"),
        ({"skip_fuse_bn": True}, "Conv BatchNormalization Relu"),
        ({"skipped_optimizers": ["fuse_bn_into_conv"]}, "Conv BatchNormalization Relu"),
        ({"perform_optimization": False}, "Conv BatchNormalization Relu"),
        ({"unused_output": ["extra"]}, "Conv"),
    ],
)
def test_what_is_skipped_stays(proto_of, arguments, operators):
    small, _ = fixpoint.simplify(proto_of(NORMALISED), **arguments)
    assert set(operators_of(small)) == set(operators.split())


def test_a_shape_for_no_input_is_refused(dense):
    with pytest.raises(fixpoint.Error, match="no input called 'z'"):
        fixpoint.simplify(dense, overwrite_input_shapes={"z": [1, 2]})
    with pytest.raises(fixpoint.Error, match="cannot get the shape"):
        fixpoint.simplify(dense, overwrite_input_shapes={"x": [1]})


def test_weights_leave_the_inputs_unless_they_are_mutable(dense):
    dense.graph.input.append(
        onnx.helper.make_tensor_value_info("w", onnx.TensorProto.FLOAT, [2, 3])
    )
    assert len(fixpoint.simplify(dense)[0].graph.input) == 1
    assert len(fixpoint.simplify(dense, mutable_initializer=True)[0].graph.input) == 2


def test_borrowed_weights_come_back_whole(heavy):
    heavy.graph.initializer[0].doc_string = "kept"
    assert fixpoint.infer_shapes(heavy).graph.initializer == heavy.graph.initializer
    small, same = fixpoint.simplify(heavy)
    assert same
    assert small.graph.initializer == heavy.graph.initializer


def test_a_borrowed_weight_can_be_folded(heavy):
    heavy.graph.node.insert(0, onnx.helper.make_node("Neg", ["w"], ["minus"]))
    heavy.graph.node[-1].input[1] = "minus"
    (weight,) = fixpoint.simplify(heavy, 0)[0].graph.initializer
    assert onnx.numpy_helper.to_array(weight)[1, 2] == -130


def test_fields_of_a_later_onnx_are_kept(heavy):
    heavy.MergeFromString(b"\xf8\x07\x2a")
    assert b"\xf8\x07\x2a" in fixpoint.infer_shapes(heavy).SerializeToString()[-8:]


def test_inference_keeps_references_to_data_that_is_not_loaded(heavy, tmp_path):
    onnx.save(heavy, tmp_path / "m.onnx", save_as_external_data=True, location="m.data")
    light = onnx.load(tmp_path / "m.onnx", load_external_data=False)
    assert (
        fixpoint.infer_shapes(light, strict_mode=True).graph.initializer == light.graph.initializer
    )


def test_strict_inference_stops_where_onnx_does(proto_of):
    with pytest.raises(fixpoint.Error, match=r"declared as float32\[2, 5\]"):
        wrong = proto_of("g (float[2, 3] x) => (float[2, 5] y) { y = Relu (x) }")
        fixpoint.infer_shapes(wrong, strict_mode=True)
    narrow = proto_of("g (float[n, 3] x) => (float[1, 3] y) { y = Relu (x) }")
    assert fixpoint.infer_shapes(narrow, strict_mode=True).graph.node == narrow.graph.node
