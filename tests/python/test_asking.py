from xml.etree import ElementTree

import pytest

import fixpoint


def test_every_source_gives_the_same_model(dense, tmp_path):
    path = tmp_path / "模型 1.ONNX"
    encoded = dense.SerializeToString()
    path.write_bytes(encoded)
    for source in (dense, encoded, bytearray(encoded), path, str(path)):
        model = fixpoint.open(source)
        assert (model.inputs, model.outputs) == (["x"], ["y"])
        assert model.to_proto() == dense


@pytest.mark.parametrize(
    ("source", "exception", "words"),
    [
        ("missing.onnx", fixpoint.Error, "missing.onnx"),
        (b"PK\x03\x04 weights", fixpoint.Error, "zip archive"),
        (b"", fixpoint.Error, "empty"),
        (7, TypeError, "not int"),
    ],
)
def test_a_bad_source_names_its_cause(source, exception, words):
    with pytest.raises(exception, match=words):
        fixpoint.open(source)


def test_a_shape_has_numbers_formulas_and_unknowns(proto_of):
    model = fixpoint.open(
        proto_of(
            """g (float[n, 3] x, int64[k] s) => ()
            { y = Concat <axis = 0> (x, x) z = Reshape (x, s) }"""
        )
    )
    assert model.type_of("y") == fixpoint.Type("float32", ("2*n", 3), "Tensor", "float32[2*n, 3]")
    assert model.with_sizes({"n": 4}).type_of("y").shape == (8, 3)
    assert model.type_of("z").shape is None
    with pytest.raises(KeyError):
        model.type_of("nothing")


def test_a_name_that_is_not_utf8_can_be_read_and_asked_for(dense):
    model = fixpoint.open(dense.SerializeToString().replace(b"batch", b"b\xfftch"))
    size = model.type_of("y").shape[0]
    assert model.with_sizes({size: 5}).type_of("y").shape == (5, 3)
    assert "float32" in repr(model)
    assert model.infer().passed


def test_a_problem_has_its_suspects(broken_attention):
    (problem,) = fixpoint.open(broken_attention).problems()
    assert problem.severity == "error"
    assert "keys_by_head" in problem.suspects


def test_requirements_are_sentences(root):
    model = fixpoint.open(root / "resources/examples/image_unet.onnxtxt")
    assert "height is a multiple of 4" in model.requirements()


def test_a_report_is_text_and_data_at_once(dense):
    model = fixpoint.open(dense)
    cost = model.cost()
    assert cost["total"]["macs"] == "6*batch"
    assert cost["nodes"][1]["name"] == "layer"
    assert "MatMul" in str(cost)
    assert model.why("y", axis=1)["explanations"]
    assert "the constant 'w'" in str(model.why("y", axis=1))
    assert model.trace("h")["iterations"][0]["changes"]
    assert "Iteration 1" in str(model.trace("h"))
    assert model.infer()["values"]["h"]["shape"] == ["batch", 3]
    assert model.diff(dense)
    assert not model.diff(model.simplify())


def test_a_target_lists_what_it_lacks(dense, tmp_path):
    target = tmp_path / "chip.txt"
    target.write_text("Identity\nMatMul\nMul\n")
    report = fixpoint.open(dense).check(target)
    assert not report
    assert [each["node"] for each in report["unsupported"]] == ["gate"]


def test_a_notebook_gets_a_picture_in_which_names_stay_text(dense):
    dense.graph.node[1].name = "<script>&"
    picture = ElementTree.fromstring(fixpoint.open(dense)._repr_svg_())
    assert "MatMul" in "".join(picture.itertext())
    assert not picture.findall(".//{*}script")


def test_show_opens_a_model_that_has_no_file(dense, tmp_path):
    window = fixpoint.show(dense, "--screenshot", str(tmp_path / "window.png"))
    assert window.wait() == 0
    assert (tmp_path / "window.png").read_bytes().startswith(b"\x89PNG")


def test_a_model_whose_output_is_missing_can_be_printed(proto_of):
    model = fixpoint.open(proto_of("g (float[2] x) => (float[2] y, float[2] z) { y = Relu (x) }"))
    assert "'z': '?'" in repr(model)
