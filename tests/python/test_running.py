import os
import signal
import threading

import numpy
import pytest

import fixpoint


def test_a_run_gives_outputs_or_any_value(dense):
    model = fixpoint.open(dense)
    x = numpy.array([[1, 0], [1, 1]], ">f4").T
    h = x @ [[1, 2, 3], [4, 5, 6]]
    assert model.run({"x": x})["y"] == pytest.approx(h / (1 + numpy.exp(-h)))
    values = model.run({"x": x.tolist()}, ["h", "w", "x"])
    assert list(values) == ["h", "w", "x"]
    assert values["h"].dtype == numpy.float32
    assert values["h"].tolist() == h.tolist()
    assert values["w"].shape == (2, 3)


def test_strings_scalars_and_empty_arrays_pass(proto_of):
    model = fixpoint.open(
        proto_of("""g (string[n] a, bool b, int64[m] c) => (string[n] x, bool y, int64[m] z)
                    { x = Identity (a) y = Not (b) z = Neg (c) }""")
    )
    outputs = model.run({"a": ["größe", ""], "b": True, "c": numpy.zeros(0, int)})
    assert [each.tolist() for each in outputs.values()] == [["größe", ""], False, []]


@pytest.mark.parametrize(
    ("inputs", "words"),
    [
        ({}, "'x' is not given"),
        ({"x": [[1, 2, 3]]}, r"the model takes float32\[batch, 2\]"),
        ({"x": [[1, 2]], "z": 1}, "no input called 'z'"),
        ({"x": numpy.zeros((1, 2), "datetime64[s]")}, "ONNX does not have"),
    ],
)
def test_a_bad_input_is_named(dense, inputs, words):
    with pytest.raises(fixpoint.Error, match=words):
        fixpoint.open(dense).run(inputs)


def test_a_comparison_finds_the_origin(dense):
    changed = fixpoint.open(dense).edit(
        [{"op": "set_operator", "node": "gate", "operator": "Tanh"}]
    )
    assert fixpoint.open(dense).verify(against=dense)
    report = changed.verify({"x": [[0.1, -0.2]]}, against=dense)
    assert not report
    assert report["origin"]["node"] == "gate"


def test_ctrl_c_ends_a_run_while_other_threads_go_on(proto_of):
    endless = fixpoint.open(
        proto_of("""g (float x, bool yes) => (float y) {
            y = Loop ("", yes, x) <body = b (int64 i, bool c, float a) => (bool d, float e)
                                   { d = Identity (c) e = Neg (a) }> }""")
    )
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        endless.run({"x": 1, "yes": True}, runtime=fixpoint.Runtime(seconds=10**6))
    assert endless.run({"x": 1, "yes": False})["y"] == 1


def test_reduce_keeps_the_node_on_which_a_command_fails(proto_of, tmp_path):
    model = fixpoint.open(
        proto_of("g (float[2] x) => (float[2] y) { a = Relu (x) b = Softsign (a) y = Neg (b) }")
    )
    small = tmp_path / "small.onnx"
    report = model.reduce(small, ["sh", "-c", '! grep -q Softsign "$0"', "{}"])
    assert report["nodes"] == ["Softsign"]
    assert b"Softsign" in small.read_bytes()
    assert b"Relu" not in small.read_bytes()


def test_an_input_with_a_default_need_not_be_given(proto_of):
    model = fixpoint.open(
        proto_of("g (float[1] x, float[1] w = {2}) => (float[1] y) { y = Add (x, w) }")
    )
    assert model.run({"x": [1]})["y"].tolist() == [3]


def test_arrays_to_compare_with_come_as_a_dict_or_a_file(dense, tmp_path):
    model = fixpoint.open(dense)
    inputs = {"x": numpy.array([[0.1, -0.2], [0.3, 0.4]], numpy.float32)}
    right = model.run(inputs)
    assert model.verify(inputs, against=right)["verdict"] == "same"
    numpy.savez(tmp_path / "wrong.npz", y=right["y"] * 1.02)
    report = model.verify(inputs, against=tmp_path / "wrong.npz")
    assert not report
    assert report["outputs"][0]["error"] == pytest.approx(0.02 / 1.02, rel=1e-3)
    with pytest.raises(fixpoint.Error, match="no array"):
        model.verify(inputs, against={})


def test_a_transform_that_misses_its_goal_is_refused(proto_of, tmp_path):
    model = fixpoint.open(proto_of("g (float[3] x) => (float[3] y) { y = Sin (x) }"))
    target = tmp_path / "relu.txt"
    target.write_text("Relu\n")
    with pytest.raises(fixpoint.Error, match="still cannot run"):
        model.adapt(target)
    with pytest.warns(fixpoint.ModelWarning) as given:
        forced = model.adapt(target, check=fixpoint.Check(force=True))
    assert "is refused" in str(given[-1].message)
    assert not forced.changes()
    assert model.simplify().changes()["check"]["verdict"] == "same"
    assert model.simplify(check=False).changes()["check"]["verdict"] == "undecided"


def test_a_provider_gets_its_options(dense):
    with pytest.raises(fixpoint.Error, match="takes no options"):
        fixpoint.open(dense).verify(runtime=fixpoint.Runtime(provider_options={"device_id": 1}))
