import dataclasses
import json

import numpy
import onnx
import pytest

import fixpoint
import fixpoint._core


@pytest.fixture
def folder(tmp_path, proto_of):
    """A classifier of two numbers, with samples of which the last is close."""
    graph = """g (float[1, 2] x) => (float[1, 2] logits) <float[2] bias = {0, 0}>
        { logits = Add (x, bias) }"""
    onnx.save(proto_of(graph), tmp_path / "model.onnx")
    (tmp_path / "config.json").write_text(json.dumps({"id2label": {0: "<left>", 1: "right"}}))
    (tmp_path / "samples").mkdir()
    for number, row in enumerate([[5, 0], [0, 5], [0.1, 0]]):
        numpy.savez(tmp_path / f"samples/{number}.npz", x=numpy.array([row]))
    return tmp_path


def test_a_least_agreement_passes_or_fails(folder):
    source, samples = fixpoint.open(folder), folder / "samples"
    shifted = source.set_constant("bias", numpy.float32([0, 0.5]))
    answers = shifted.answer(samples, against=source, least_agreement=0.9)
    assert not answers
    assert answers["agreement"] == pytest.approx(2 / 3)
    worst = answers["answers"][0]
    assert (worst["sample"], worst["answer"]) == ("2.npz", "right")
    assert worst["source"]["answer"] == "<left>"
    assert "&lt;left&gt;" in answers._repr_html_()
    assert not shifted.verify(samples=samples, against=source)
    assert shifted.verify(samples=samples, against=source, least_agreement=0.6)
    with pytest.raises(fixpoint.Error, match="a model to agree with"):
        source.answer(samples, least_agreement=0.5)


def test_a_source_keeps_its_answers(folder):
    source, samples = fixpoint.open(folder), folder / "samples"
    first = source.answer(samples)["milliseconds"]
    source.simplify().answer(samples, against=source)
    assert source.answer(samples)["milliseconds"] == first


def test_a_check_takes_samples(folder):
    half = fixpoint.open(folder).convert_to_float16(
        check=fixpoint.Check(samples=folder / "samples")
    )
    assert "in 3 trials" in half.changes()["check"]["reason"]


def test_choices_are_stored(folder):
    (folder / "names.txt").write_text("west\neast\n")
    fixpoint.open(folder).setup(fixpoint.Setup(labels=folder / "names.txt", kind="classes"))
    answers = fixpoint.open(folder).answer(folder / "samples")
    assert [each["answer"] for each in answers["answers"]] == ["west", "east", "west"]
    assert not answers["kind_is_guess"]


def test_python_has_every_choice():
    keys = {name for name in dir(fixpoint._core.SetupChoices) if not name.startswith("_")}
    assert {field.name for field in dataclasses.fields(fixpoint.Setup)} == keys
