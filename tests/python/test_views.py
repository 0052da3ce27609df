import copy
import multiprocessing
import pickle
import subprocess
import sys

import numpy
import onnx
import pytest

import fixpoint

BRANCHES = """
    g (float[n] x, bool c) => (float[n] y) <float top = {6}>
    {
        [clip] k = Clip (x, , top)
        [pick] y = If (c) <
            then_branch = yes () => (float[n] a) { [square] a = Mul (k, k) },
            else_branch = no () => (float[n] b) { [leak] b = LeakyRelu <alpha = 0.5> (k) }>
    }"""


def names(views):
    return [view and view.name for view in views]


def test_a_graph_can_be_walked_both_ways(dense):
    model = fixpoint.open(dense)
    assert [node.op_type for node in model.graph.nodes] == ["Identity", "MatMul", "Sigmoid", "Mul"]
    h = model.value("h")
    assert h.producer == model.node("layer")
    assert names(h.readers) == ["gate", "silu"]
    assert h.type.shape == ("batch", 3)
    assert names(h.producer.inputs) == ["same", "w"]
    assert (names(model.graph.inputs), names(model.graph.outputs)) == (["x"], ["y"])
    assert [value.name for value in model.graph.values if value.is_output] == ["y"]
    assert len({h, model.value("h"), fixpoint.open(dense).value("h")}) == 2
    with pytest.raises(KeyError):
        model.node("nowhere")


def test_bodies_gaps_and_attributes_are_seen(proto_of):
    model = fixpoint.open(proto_of(BRANCHES))
    assert names(model.node("clip").inputs) == ["x", None, "top"]
    assert names(model.graph.all_nodes) == ["clip", "pick", "square", "leak"]
    assert names(model.value("k").readers) == ["square", "leak"]
    assert model.node("leak").attributes == {"alpha": 0.5}
    body = model.node("pick").attributes["else_branch"]
    assert (body.name, body.owner) == ("no", model.node("pick"))
    assert str(body.outputs[0].type) == "float32[n]"


def test_a_weight_in_memory_is_not_copied_and_cannot_be_changed(heavy):
    (weight,) = fixpoint.open(heavy).graph.weights
    first, second = weight.tensor.numpy(), numpy.asarray(weight.tensor)
    del weight
    assert numpy.shares_memory(first, second)
    assert not first.flags.writeable
    assert numpy.array_equal(first, onnx.numpy_helper.to_array(heavy.graph.initializer[0]))


def test_a_weight_is_read_from_its_file_or_its_fields(dense, heavy, tmp_path):
    assert fixpoint.open(dense).value("w").tensor.numpy().tolist() == [[1, 2, 3], [4, 5, 6]]
    onnx.save(heavy, tmp_path / "m.onnx", save_as_external_data=True, location="m.data")
    assert fixpoint.open(tmp_path / "m.onnx").value("w").tensor.numpy()[1, 2] == 130
    (tmp_path / "m.data").unlink()
    with pytest.raises(fixpoint.Error, match=r"m\.data"):
        fixpoint.open(tmp_path / "m.onnx").value("w").tensor.numpy()


def test_a_view_follows_its_node_through_many_edits(dense):
    model = fixpoint.open(dense)
    edits = fixpoint.Edits()
    for node in model.graph.nodes:
        edits.rename_node(node, "old/" + node.name)
    edits.set_operator(model.node("gate"), "Elu").set_attribute(model.node("gate"), ("alpha", 2.0))
    edits.set_constant(model.value("w"), -model.value("w").tensor.numpy())
    edited = model.edit(edits)
    assert [node.attributes for node in edited.graph.nodes] == [{}, {}, {"alpha": 2}, {}]
    assert edited.value("w").tensor.numpy()[0, 0] == -1


def test_a_view_tells_namesakes_apart(dense):
    for node in dense.graph.node:
        node.name = "twin"
    model = fixpoint.open(dense)
    edits = fixpoint.Edits()
    for number, node in enumerate(model.graph.nodes):
        edits.rename_node(node, f"n{number}")
    assert names(model.edit(edits).graph.nodes) == ["n0", "n1", "n2", "n3"]
    with pytest.raises(fixpoint.Error, match="Several nodes"):
        model.rename_node(fixpoint.open(dense).graph.nodes[2], "third")


def test_a_view_of_another_model_goes_by_its_name(dense):
    model = fixpoint.open(dense)
    assert model.simplify().set_operator(model.node("gate"), "Tanh").node("gate").op_type == "Tanh"


def test_an_edit_of_what_is_gone_is_refused_with_its_place(dense):
    model = fixpoint.open(dense)
    edits = (
        fixpoint.Edits().delete_nodes(model.node("copy"), True).rename_node(model.node("copy"), "c")
    )
    with pytest.raises(fixpoint.Error, match="Edit 2 of 2 fails: An earlier edit has removed"):
        model.edit(edits)
    with pytest.raises(TypeError, match="A Node or its name"):
        model.rename_node(model.value("h"), "c")


def test_a_new_node_may_leave_an_input_out(proto_of):
    model = fixpoint.open(proto_of(BRANCHES))
    added = model.add_node("Clip", name="again", inputs=[model.value("k"), None, "top"])
    assert names(added.node("again").inputs) == ["k", None, "top"]


def test_results_have_typed_members(dense):
    model = fixpoint.open(dense)
    assert model.cost().total.macs == "6*batch"
    assert dict(model.with_sizes({"batch": 2}).cost().nodes)["layer"].macs == 12
    changes = model.simplify().changes()
    assert changes.verdict
    assert changes.rewrites == {"remove no-op": 1}
    report = model.set_operator("gate", "Tanh").verify(against=model)
    assert (report.verdict.verdict, report.verdict.outputs[0].name) == ("differs", "y")
    assert report.origin.node == report["origin"]["node"] == "gate"


def macs_of(model):
    return model.cost().total.macs


def test_a_model_passes_through_pickle_whole(heavy, tmp_path):
    model = fixpoint.open(heavy).with_sizes({"batch": 2})
    assert pickle.loads(pickle.dumps(model)).to_proto() == heavy
    assert copy.deepcopy(model) is model
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply(macs_of, [model]) == 2 * 64 * 128


def test_python_exits_while_a_thread_is_inside(dense, tmp_path):
    onnx.save(dense, tmp_path / "m.onnx")
    program = """
import fixpoint, sys, threading
def work():
    while True:
        fixpoint.open(sys.argv[1]).simplify().type_of("y")
        started.set()
started = threading.Event()
for _ in range(3):
    threading.Thread(target=work, daemon=True).start()
started.wait()"""
    done = subprocess.run(
        [sys.executable, "-B", "-c", program, tmp_path / "m.onnx"], capture_output=True
    )
    assert (done.returncode, done.stderr) == (0, b"")
