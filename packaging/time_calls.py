"""Times every command of fixpoint-cli and every method of fixpoint.Model on each model.

A command runs from file to file. A method starts from a model that has just been opened, so both
include inference, and a transform includes its check. A call that a model has no use for is marked
as refused, and its time is that of the refusal.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import chdir
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy
from numpy.typing import NDArray

import fixpoint

CLI = Path(fixpoint.__file__).parent / "bin" / "fixpoint-cli"
OUT = "out.onnx"
SAMPLE_COUNT = 8
SCRIPT = [{"op": "set_metadata", "key": "timed", "value": "yes"}]
PATTERN = "y = Add (a, b)"


@dataclass(frozen=True)
class Subject:
    """A model, and the parts of it that the calls work on."""

    path: str
    sizes: dict[str, int]
    inputs: dict[str, NDArray[Any]]
    output: str
    node: str
    operator: str
    value: str
    """The first output of `node`."""
    weight: str


@dataclass(frozen=True)
class Call:
    """One job, as a method and as a command."""

    method: str
    work: Callable[[fixpoint.Model], object]
    words: list[str]
    """Empty where no command does it."""


def subject_of(path: str) -> Subject:
    """Also writes the files that the calls read."""
    model = fixpoint.open(path)
    subprocess.run([CLI, "verify", path, "--save-inputs", "in.npz"], capture_output=True)
    inputs = dict(numpy.load("in.npz"))
    Path("samples").mkdir()
    for number in range(SAMPLE_COUNT):
        numpy.savez(f"samples/{number}.npz", **inputs)
    Path("script.json").write_text(json.dumps({"version": 1, "edits": SCRIPT}))
    sizes = {
        size: number
        for name, array in inputs.items()
        for size, number in zip(model.type_of(name).shape or (), array.shape, strict=False)
        if isinstance(size, str) and size.isidentifier()
    }
    weights = [each for each in model.graph.weights if each.type.dtype == "float32"]
    weight = weights[len(weights) // 2]
    node = weight.readers[0]
    value = next(filter(None, node.outputs))
    return Subject(
        path, sizes, inputs, model.outputs[0], node.name, node.op_type, value.name, weight.name
    )


def arguments_of_edits(subject: Subject) -> dict[str, dict[str, Any]]:
    first_input = next(iter(subject.inputs))
    node, value, weight = subject.node, subject.value, subject.weight
    body = {"node": node, "attribute": "body"}
    return {
        "adapt": {"target": "qnn", "dims": subject.sizes},
        "add_body": {"node": node, "name": "body"},
        "add_functions": {"file": subject.path},
        "add_input": {"name": "timed", "type": "float32[2]"},
        "add_nms": {"boxes": subject.output, "scores": subject.output},
        "add_node": {"operator_": "Relu", "inputs": [value]},
        "add_output": {"value": value},
        "add_pooling": {"states": subject.output},
        "attribute_to_input": {"node": node, "name": "axes"},
        "bind": {"dims": subject.sizes},
        "connect": {"node": node, "input": 1, "value": weight},
        "connect_constant": {"node": node, "input": 1, "tensor": "float32[1] = 1"},
        "convert_constant": {"value": weight, "dtype": "float16"},
        "convert_port": {"side": "output", "value": subject.output, "dtype": "float16"},
        "convert_to_float16": {},
        "convert_to_float32": {},
        "delete_after": {"value": value},
        "delete_nodes": {"nodes": [node], "reconnect": True},
        "dequantise_node": {"node": node},
        "drop_layers": {"layers": [re.sub(r"(\d+).*", r"\1", node)]},
        "expand_operator": {"operator_": "Softmax"},
        "extract": {"outputs": [value]},
        "fix_cache": {"length": 64},
        "fix_input": {"input": first_input, "value": "1"},
        "freeze_weights": {},
        "fuse_grouped_queries": {},
        "import_opset": {"version": 1, "domain": "timed"},
        "inline_branch": {"node": node, "condition": True},
        "inline_functions": {},
        "insert_node": {"value": value, "operator_": "Identity"},
        "interpolate_positions": {"table": weight, "grid": [24, 24]},
        "join": {"file": subject.path},
        "keep_last_logits": {"logits": subject.output},
        "make_dynamic": {"name": "timed", "axis": 0, "inputs": list(subject.inputs)},
        "move_port": {"side": "input", "value": first_input, "position": 0},
        "paste": {"model": "timed = Constant <value_int = 1> ()"},
        "preprocess": {"input": first_input, "uint8": True, "channels_last": True},
        "quantise": {"form": "dynamic"},
        "redirect": {"value": value, "with_": first_input},
        "refresh_declarations": {},
        "remove_attribute": {"node": node, "name": "group"},
        "remove_body": {"graph": body},
        "remove_node_input": {"node": node, "input": 1},
        "remove_port": {"side": "output", "value": subject.output},
        "remove_quantisation": {},
        "rename_node": {"node": node, "name": "timed"},
        "rename_size": {"size": next(iter(subject.sizes), "batch"), "name": "timed"},
        "rename_value": {"value": value, "name": "timed"},
        "replace": {"find": PATTERN, "with_": "y = Add (b, a)"},
        "restore_weight": {"node": node, "input": 1, "file": subject.path, "weight": weight},
        "separate_output": {"node": node},
        "set_attribute": {"node": node, "attribute": "timed=1"},
        "set_constant": {"value": weight, "tensor": "float32[1] = 1"},
        "set_metadata": {"key": "timed", "value": "yes"},
        "set_model_info": {"producer": "timed"},
        "set_operator": {"node": node, "operator_": subject.operator},
        "set_opset": {"version": 21},
        "set_output_count": {"node": node, "count": 1},
        "set_type": {"value": subject.output, "type": "float32[...]"},
        "simplify": {},
        "sort_nodes": {},
        "split": {"values": [value]},
        "transpose_constant": {"value": weight},
    }


def flags_for(key: str, argument: object) -> list[str]:
    flag = "--" + key.rstrip("_").replace("_", "-")
    if key == "dims" and isinstance(argument, Mapping):
        return [f"{flag}={name}={size}" for name, size in argument.items()]
    if isinstance(argument, list) and all(isinstance(each, str) for each in argument):
        return [f"{flag}={each}" for each in argument]
    return [f"{flag}={argument if isinstance(argument, str) else json.dumps(argument)}"]


def call(method: str, *arguments: Any, words: list[str] | None = None, **keys: Any) -> Call:
    def work(model: fixpoint.Model) -> object:
        found = getattr(model, method)
        return found(*arguments, **keys) if callable(found) else found

    return Call(method, work, words or [])


def calls_on(subject: Subject) -> Iterator[Call]:
    path, output = subject.path, subject.output
    failing = ["sh", "-c", f"! grep -q {subject.operator} {{}}"]
    for name, keys in arguments_of_edits(subject).items():
        flags = [flag for key, argument in keys.items() for flag in flags_for(key, argument)]
        yield call(name, words=[name, *flags, "-o", OUT, "--force"], **keys)
    yield from (
        call("infer", words=["infer"]),
        call("trace", words=["trace"]),
        call("why", output, words=["explain", output]),
        call("why_not_fused", subject.node, words=["explain", subject.node, "--fusion"]),
        call("render", "out.svg", words=["render", "-o", "out.svg"]),
        call("edit", SCRIPT, words=["edit", "--script", "script.json", "-o", OUT]),
        call("fixes", words=["fix"]),
        call("fix", words=["fix", "-o", OUT]),
        call("verify", against=path, words=["verify", "--against", path]),
        call("answer", "samples", words=["answer", "--samples", "samples"]),
        call("setup", words=["setup"]),
        call("narrow", words=["narrow", "-o", OUT]),
        call("harm", path, words=["harm", "--against", path]),
        call("dequantise", path, 1, words=["harm", "--against", path, "--worst=1", "-o", OUT]),
        call("reduce", OUT, failing, words=["reduce", "-o", OUT, "--", *failing]),
        call("diff", path, words=["diff", path]),
        call("cost", words=["cost"]),
        call("profile", words=["profile"]),
        call("check", "tensorrt", words=["check", "--target", "tensorrt"]),
        call("save", OUT, with_types=True, words=["infer", "-o", OUT]),
        call("run", subject.inputs),
        call("find", PATTERN),
        call("node", subject.node),
        call("value", subject.value),
        call("type_of", output),
        call("with_sizes", subject.sizes),
        call("with_operators", path),
        Call("graph", lambda model: [node.inputs for node in model.graph.all_nodes], []),
    )
    for name in ("changes", "functions", "inputs", "outputs", "problems", "requirements"):
        yield call(name)
    yield from (call("to_bytes"), call("to_proto"))


def left_out_of(calls: list[Call]) -> set[str]:
    listing = subprocess.run([CLI, "--help"], capture_output=True, text=True, check=True).stdout
    commands = set(re.findall(r"^  ([a-z]\w+)[, ]", listing, re.MULTILINE))
    methods = {name for name in dir(fixpoint.Model) if not name.startswith("_")}
    timed_commands = {each.words[0] for each in calls if each.words}
    return (commands - timed_commands) | (methods - {each.method for each in calls})


def run_command(path: str, words: list[str]) -> None:
    could_not_run = 2
    done = subprocess.run([CLI, words[0], path, *words[1:]], capture_output=True, text=True)
    if done.returncode == could_not_run:
        raise fixpoint.Error(done.stderr)
    if done.returncode < 0:
        done.check_returncode()


def milliseconds_of(work: Callable[[], object]) -> str:
    start = time.perf_counter()
    remark = ""
    try:
        work()
    except fixpoint.Error:
        remark = "refused, "
    return f"{remark}{(time.perf_counter() - start) * 1000:,.0f}"


def print_times(path: str, only: list[str]) -> None:
    calls = list(calls_on(subject_of(path)))
    if missing := left_out_of(calls):
        sys.exit(f"There is no call for {', '.join(sorted(missing))}")
    print(f"\n| {Path(path).name}, in ms | Command | Python |\n|---|---|---|")
    for each in calls:
        if only and each.method not in only:
            continue
        command = milliseconds_of(partial(run_command, path, each.words)) if each.words else ""
        method = milliseconds_of(partial(each.work, fixpoint.open(path)))
        print(f"| `{each.method}` | {command} | {method} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench --calls", description=__doc__)
    parser.add_argument("models", nargs="+", type=os.path.abspath)
    parser.add_argument("--only", nargs="+", default=[], help="the names of methods")
    options = parser.parse_args()
    warnings.simplefilter("ignore", fixpoint.ModelWarning)
    for path in options.models:
        with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
            print_times(path, options.only)


if __name__ == "__main__":
    main()
