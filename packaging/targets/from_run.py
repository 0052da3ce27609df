"""Writes a built-in target by running its provider, or says how far the two agree.

It needs onnx 1.22, whose package has the operator tests, and the provider's package.
"""

import argparse
import importlib.metadata
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import onnx
from cases import (
    NUMPY_TYPES,
    Case,
    element_of,
    in_company,
    in_opset,
    operator_tests,
    own_cases,
    retyped,
    type_name,
    variable_of,
    with_constants,
)
from limits import ALONE, Kernel, features_of, narrowed
from provider import KINDS, Provider

ROOT = Path(__file__).parents[2]
TESTS = Path(onnx.__file__).parent / "backend" / "test" / "data" / "node"
OLDEST_OPSET = 7
MOST_EXAMPLES = 4
# Its tests fail on a machine that lacks their locale.
NEEDS_LOCALES = {"StringNormalizer"}
OPEN_END = 2**31 - 1
SCHEMAS = onnx.defs.get_all_schemas_with_history()


def registered_kernels() -> dict[str, list[Kernel]]:
    """Those of the CPU, the one provider whose registry can be read."""
    from onnxruntime.capi.onnxruntime_pybind11_state import get_all_opkernel_def

    kernels: dict[str, list[Kernel]] = defaultdict(list)
    for each in get_all_opkernel_def():
        first, last = each.version_range
        is_standard = onnx.defs.has(each.op_name, first, each.domain)
        schema = onnx.defs.get_schema(each.op_name, first, each.domain) if is_standard else None
        types = {
            variable: {type_name(element) for text in texts if (element := element_of(text))}
            for variable, texts in each.type_constraints.items()
            if schema
            and variable in {variable_of(schema, f) for f in [*schema.inputs, *schema.outputs]}
        }
        # A kernel without an end serves only the version at which it starts.
        kernel = Kernel(
            first, first if last == OPEN_END else last, {v: t for v, t in types.items() if t}
        )
        kernels[f"{each.domain}.{each.op_name}".lstrip(".")].append(kernel)
    return kernels


def versions_of(case: Case) -> list[int]:
    return sorted(
        schema.since_version
        for schema in SCHEMAS
        if (schema.domain, schema.name) == (case.node.domain, case.node.op_type)
    )


def probed_types(provider: Provider, example: Case, opsets: range) -> dict[str, set[str]]:
    """Of the type variables that can be varied, one at a time and all alike together."""
    features = [each for each in features_of(example) if each.subject == "type"]
    types: dict[str, set[str]] = defaultdict(set)
    for feature in features:
        alike = {each.name for each in features if each.word == feature.word}
        for element in [*NUMPY_TYPES, onnx.TensorProto.BFLOAT16]:
            for variables in ({feature.name}, alike):
                case = retyped(example, variables, element)
                if case and provider.runs(at_version(case, case.schema.since_version, opsets)):
                    types[feature.name].add(type_name(element))
                    break
    return {each.name: types[each.name] | {each.word} for each in features}


def types_of(case: Case) -> dict[str, set[str]]:
    return {each.name: {each.word} for each in features_of(case) if each.subject == "type"}


def types_in(version: int, case: Case, by_port: dict[str, set[str]]) -> dict[str, set[str]]:
    """A type variable's name may change between versions, while a port's stays."""
    schema = onnx.defs.get_schema(case.node.op_type, version, case.node.domain)
    types: dict[str, set[str]] = defaultdict(set)
    for formal in [*schema.inputs, *schema.outputs]:
        if by_port.get(formal.name):
            types[variable_of(schema, formal)] |= by_port[formal.name]
    return dict(types)


def at_version(case: Case, version: int, opsets: range) -> Case | None:
    return in_opset(case, version if case.node.domain else max(version, opsets.start))


def probed_kernels(
    provider: Provider, cases: list[Case], opsets: range
) -> tuple[list[Kernel], list[Case]]:
    """Also gives the cases in the newest version that runs."""
    examples = sorted(
        (with_constants(case) for case in cases),
        key=lambda case: (not provider.runs(case), not case.feeds),
    )
    # One that fails in its own version says nothing about another, if any runs.
    telling = [case for case in examples if provider.runs(case)] or examples
    versions = [
        version for version in versions_of(cases[0]) if version in opsets or version < opsets.start
    ]
    verdicts: dict[int, bool] = {}
    for version in reversed(versions):
        moved = [case for each in telling if (case := at_version(each, version, opsets))][
            :MOST_EXAMPLES
        ]
        # A form that no test can be moved to goes with the next newer one.
        newer = verdicts[min(verdicts)] if verdicts else False
        verdicts[version] = any(provider.runs(case) for case in moved) if moved else newer
    if not any(verdicts.values()):
        return [], []
    newest = max(version for version in versions if verdicts[version])
    current = [at_version(each, newest, opsets) or each for each in cases]
    usable = [case for case in current if verdicts.get(case.schema.since_version)]
    running = [
        case for each in usable for case in (with_constants(each), each) if provider.runs(case)
    ]
    fullest = [running[0], max(running, key=lambda case: len(case.node.input))] if running else []
    by_port: dict[str, set[str]] = defaultdict(set)
    for case in running:
        is_varied = any(case is each for each in fullest)
        types = probed_types(provider, case, opsets) if is_varied else types_of(case)
        for formal, _ in case.ports():
            by_port[formal.name] |= types.get(variable_of(case.schema, formal), set())
    kernels = [
        Kernel(version, version, types_in(version, cases[0], by_port))
        for version in versions
        if verdicts[version]
    ]
    return kernels, usable


def probed_alone_or_not(
    provider: Provider, cases: list[Case], opsets: range
) -> tuple[list[Kernel], list[Case]]:
    kernels, usable = probed_kernels(provider, cases, opsets)
    if kernels or cases[0].node.domain:
        return kernels, usable
    kernels, usable = probed_kernels(provider, [in_company(case) for case in cases], opsets)
    return [replace(kernel, forbidden=frozenset({ALONE})) for kernel in kernels], usable


def outcomes_of(provider: Provider, cases: list[Case]) -> list[tuple[Case, bool]]:
    """A case that runs only with stored inputs is tried with each of them variable alone.

    It is also tried in company, since a provider may decline what is left of it as too small.
    """
    tried = []
    for case in cases:
        stored = with_constants(case)
        tried += [case, stored]
        if provider.runs(stored) and not provider.runs(case):
            tried += [with_constants(case, name) for name in case.node.input[1:] if name]
            if not case.node.domain and len(case.model.graph.node) == 1:
                tried.append(in_company(case))
    return [(case, provider.runs(case)) for case in tried]


def newest_of(provider: Provider, example: Case) -> tuple[int, int]:
    """The last opset and IR version that load."""
    case = example.copy()
    while provider.runs(case):
        case.model.opset_import[0].version += 1
    opset = case.model.opset_import[0].version - 1
    case = example.copy()
    while provider.runs(case):
        case.model.ir_version += 1
    return opset, case.model.ir_version - 1


def merged(kernels: list[Kernel]) -> list[Kernel]:
    """Joins those that differ only in the types of one variable."""
    result: list[Kernel] = []
    for kernel in kernels:
        for other in result:
            is_alike = (other.first, other.last, other.forbidden, other.types.keys()) == (
                kernel.first,
                kernel.last,
                kernel.forbidden,
                kernel.types.keys(),
            )
            if is_alike and sum(other.types[v] != kernel.types[v] for v in kernel.types) <= 1:
                other.types = {v: other.types[v] | kernel.types[v] for v in kernel.types}
                break
        else:
            result.append(kernel)
    return result


def lines_of(operator: str, kernels: list[Kernel]) -> Iterator[str]:
    domain, _, name = operator.rpartition(".")
    known = [s.since_version for s in SCHEMAS if (s.domain, s.name) == (domain, name)]
    spans: dict[str, list[list[int]]] = defaultdict(list)
    for kernel in sorted(kernels, key=lambda each: each.first):
        own = spans[kernel.limits()]
        if own and not any(own[-1][1] < version < kernel.first for version in known):
            own[-1][1] = max(own[-1][1], kernel.last)
        else:
            own.append([kernel.first, kernel.last])
    for limits, own in spans.items():
        for first, last in own:
            versions = "" if not known else str(first) if first == last else f"{first}-{last}"
            yield " ".join(f"{operator} {versions} {limits}".split())


def table_of(provider: Provider) -> Iterator[str]:
    kind = provider.kind
    is_cpu = kind.provider == "CPUExecutionProvider"
    by_operator: dict[str, list[Case]] = defaultdict(list)
    for case in [*operator_tests(TESTS), *own_cases()]:
        if len(case.model.graph.node) == 1 and "_expanded" not in case.name:
            by_operator[case.operator].append(case)
    if error := provider.error(by_operator["Relu"][0]):
        sys.exit(f"The provider runs nothing: {error}")
    opset, ir_version = newest_of(provider, by_operator["Relu"][0])
    opsets = range(1 if is_cpu else OLDEST_OPSET, opset + 1)
    # ONNX Runtime promises nothing for older ones, but may run them.
    oldest = 1 if provider.runs(by_operator["Not"][0]) else opsets.start
    version = importlib.metadata.version(kind.package)
    yield f"# Written by packaging/targets/from_run.py with {kind.package} {version}."
    yield "version 2"
    yield "title " + kind.title.format(".".join(version.split(".")[:2]))
    yield from ("confirmed", f"opsets {oldest}-{opset}", f"ir 3-{ir_version}", *kind.keywords)
    registry = registered_kernels() if is_cpu else {}
    for operator in sorted(by_operator.keys() | registry.keys()):
        cases, kernels = by_operator[operator], merged(registry.get(operator, []))
        if cases and cases[0].schema is None:
            if not is_cpu and provider.runs(with_constants(cases[0])):
                kernels = [Kernel(1, 1)]
        elif cases and not (is_cpu and operator in NEEDS_LOCALES):
            if not is_cpu:
                kernels, cases = probed_alone_or_not(provider, cases, opsets)
            loadable = [
                case
                for case in cases
                if case.model.ir_version <= ir_version and case.schema.since_version <= opset
            ]
            kernels = narrowed(kernels, outcomes_of(provider, loadable))
        yield from lines_of(operator, kernels)


def report_agreement(provider: Provider, target: str, program: Path) -> None:
    agreeing = total = 0
    for case in operator_tests(TESTS):
        words = [str(program), "check", str(TESTS / case.name / "model.onnx"), "--target", target]
        check = subprocess.run(words, capture_output=True, text=True)
        total += 1
        if (check.returncode == 0) == provider.runs(case):
            agreeing += 1
        else:
            print(
                f"{case.name}: {provider.error(case) or check.stdout or check.stderr}".splitlines()[
                    0
                ]
            )
    print(f"{agreeing} of {total} agree ({100 * agreeing / total:.1f}%)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=KINDS)
    parser.add_argument(
        "--agreement", type=Path, metavar="CLI", help="hold this fixpoint-cli to the provider"
    )
    parser.add_argument("--memory", type=Path, help="a file that keeps the provider's answers")
    options = parser.parse_args()
    file = ROOT / "resources" / "targets" / f"{options.target}.txt"
    with tempfile.TemporaryDirectory() as folder:
        provider = Provider(KINDS[options.target], options.memory or Path(folder) / "answers")
        try:
            if options.agreement:
                report_agreement(provider, options.target, options.agreement)
            else:
                file.write_text("".join(f"{line}\n" for line in table_of(provider)))
        finally:
            provider.close()


if __name__ == "__main__":
    main()
