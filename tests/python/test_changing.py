import numpy
import onnx
import pytest

import fixpoint

SILU = "s = Sigmoid (x)  y = Mul (x, s)"


def operators_of(proto):
    return [node.op_type for node in proto.graph.node]


def test_transforms_chain_and_leave_the_source(dense, tmp_path):
    model = fixpoint.open(dense)
    model.bind(dims={"batch": numpy.int64(1)}).simplify().save(tmp_path / "out.onnx")
    assert fixpoint.open(tmp_path / "out.onnx").type_of("y").shape == (1, 3)
    assert operators_of(onnx.load(tmp_path / "out.onnx")) == ["MatMul", "Sigmoid", "Mul"]
    assert model.to_proto() == dense


def test_a_text_for_a_list_is_one_name(dense):
    assert fixpoint.open(dense).extract(outputs="same").outputs == ["same"]


def test_a_pattern_is_found_and_replaced(dense):
    model = fixpoint.open(dense)
    assert model.find(SILU) == [["silu", "gate"]]
    assert operators_of(model.replace(SILU, "Relu").to_proto()) == ["Identity", "MatMul", "Relu"]


def test_numbers_need_no_quotes(proto_of):
    model = fixpoint.open(
        proto_of("g (float[1, 3, 1, 1] x) => (float[1, 3, 1, 1] y) { y = Neg (x) }")
    )
    scaled = model.preprocess("x", mean=[1, 2, 3], deviation=2)
    assert scaled.run({"x": numpy.full((1, 3, 1, 1), 5)})["y"].ravel().tolist() == [-2, -1.5, -1]


def test_small_edits_are_methods(dense):
    model = (
        fixpoint.open(dense)
        .set_constant("w", numpy.ones((2, 3), numpy.float32))
        .set_operator({"glob": "ga*"}, "LeakyRelu")
        .set_attribute("gate", ("alpha", numpy.float32(0.5)))
        .insert_node("y", "Add", constants=[1.0])
        .rename_value("y", "result")
    )
    assert model.run({"x": [[-1, -1]]})["result"].tolist() == [[3, 3, 3]]


def test_a_refusal_is_an_exception(dense):
    with pytest.raises(fixpoint.Error, match="nowhere"):
        fixpoint.open(dense).edit([{"op": "rename_node", "node": "nowhere", "name": "n"}])


def test_a_doubt_is_a_warning_at_the_line_that_asked(proto_of):
    model = fixpoint.open(
        proto_of("g (float[1, 4] x) => (float[1, 1] y) { [mix] y = ReduceMean (x) }")
    )
    with pytest.warns(fixpoint.ModelWarning, match="mix") as caught:
        model.make_dynamic("batch", 0, ["x"], check=False)
    assert caught[0].filename == __file__


def test_a_fix_can_be_chosen_or_left_to_the_evidence(broken_attention):
    broken = fixpoint.open(broken_attention)
    ((_, fixes),) = broken.fixes()
    assert fixes[0].sure
    chosen = broken.edit(fixes[0].edits)
    assert chosen.problems() == []
    assert broken.fix().diff(chosen)


def test_a_model_with_errors_is_saved_only_by_force(broken_attention, tmp_path):
    broken = fixpoint.open(broken_attention)
    with pytest.raises(fixpoint.Error, match="force=True"):
        broken.save(tmp_path / "out.onnx")
    assert not (tmp_path / "out.onnx").exists()
    broken.save(tmp_path / "out.onnx", force=True)
    assert len(fixpoint.open(tmp_path / "out.onnx").problems()) == 1
