import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

from nanobind.stubgen import StubGen

import fixpoint


def output_of(*command, text=None):
    return subprocess.run(command, input=text, check=True, stdout=subprocess.PIPE, text=True).stdout


def test_the_transforms_are_current(root):
    text = output_of(sys.executable, "-BP", root / "app/python/write_transforms.py")
    check_generated(root / "app/python/fixpoint/_transforms.py", text)


def test_the_edit_structs_are_current(root):
    text = output_of(sys.executable, "-BP", root / "app/python/write_edit_structs.py")
    file = root / "core/include/fixpoint/edits.h"
    check_current(file, output_of("clang-format", f"--assume-filename={file}", text=text))


def test_the_stub_is_current(root):
    stub = StubGen(fixpoint._core)
    stub.put(fixpoint._core)
    check_generated(root / "app/python/fixpoint/_core.pyi", stub.get())


def check_generated(file, text):
    for step in (["check", "--fix-only", "--quiet"], ["format"]):
        text = output_of("ruff", *step, "--stdin-filename", file, text=text)
    check_current(file, text)


def check_current(file, text):
    if "FIXPOINT_UPDATE_DOCS" in os.environ:
        file.write_text(text)
    assert file.read_text() == text


def test_the_wheel_has_the_version_of_the_build(root):
    project = tomllib.loads((root / "pyproject.toml").read_text())["project"]
    assert project["version"] == fixpoint.__version__


def test_it_needs_neither_onnx_nor_numpy_to_read_and_change(broken_attention):
    program = f"""
import sys, fixpoint
print(len(fixpoint.open(fixpoint.open({str(broken_attention)!r}).fix().to_bytes()).problems()),
      "onnx" in sys.modules, "numpy" in sys.modules)"""
    assert output_of(sys.executable, "-B", "-c", program) == "0 False False\n"


def test_the_isolated_module_works_beside_onnx(root, tmp_path, monkeypatch, broken_attention):
    package = tmp_path / "fixpoint"
    shutil.copytree(Path(fixpoint.__file__).parent, package, ignore=shutil.ignore_patterns("bin"))
    (module,) = package.glob("_core*.so")
    output_of(sys.executable, root / "packaging/isolate_module.py", module)
    assert "fixpoint_libprotobuf" in output_of("ldd", module)
    assert " _ZN6google" not in output_of("nm", "--dynamic", module)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    for imports in ("onnx, fixpoint", "fixpoint, onnx"):
        program = f"""
import {imports}
model = fixpoint.open({str(broken_attention)!r})
print(len(model.problems()), "<svg" in model._repr_svg_(), onnx.defs.has("Relu"))"""
        assert output_of(sys.executable, "-B", "-c", program) == "1 True True\n"
