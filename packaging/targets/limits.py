"""Finds the limits that tell an operator's failing cases from those that run."""

import itertools
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Literal

import onnx
from cases import Case, element_of, type_name, variable_of

# Their numbers are sizes or places. One that failed says nothing about the next.
QUANTITIES = {"axis", "start", "end", "to", "seed", "hidden_size", "blocksize", "size", "group"}
QUANTITIES |= {"num_groups", "num_outputs", "q_num_heads", "kv_num_heads", "num_heads", "k"}
# Each pair doubles an operator's lines.
MOST_PAIRS = 4

Subject = Literal["type", "attribute", "port", "form"]


@dataclass(frozen=True, order=True)
class Feature:
    """What a case has, such as the attribute `mode` with the word "cubic"."""

    subject: Subject
    name: str
    word: str


@dataclass
class Kernel:
    first: int
    last: int
    types: dict[str, set[str]] = field(default_factory=dict)
    forbidden: frozenset[Feature] = frozenset()

    def takes(self, version: int, features: frozenset[Feature]) -> bool:
        types = (each for each in features if each.subject == "type")
        has_types = all(each.word in self.types.get(each.name, {each.word}) for each in types)
        return self.first <= version <= self.last and has_types and not self.forbidden & features

    def is_wider_than(self, other: "Kernel") -> bool:
        is_alike = (self.first, self.last, self.types) == (other.first, other.last, other.types)
        return is_alike and self.forbidden < other.forbidden

    def limits(self) -> str:
        words = [f"{name}={','.join(sorted(types))}" for name, types in sorted(self.types.items())]
        for name, group in itertools.groupby(
            sorted(self.forbidden, key=lambda f: (f.name, f.word)), lambda f: f.name
        ):
            found = [each.word for each in group]
            words += [f"{name}:{ONLY[word]}" for word in found if word in ONLY]
            if others := [word for word in found if word not in ONLY]:
                words.append(f"{name}!={','.join(others)}")
        return " ".join(words)


ALONE = Feature("form", "node", "alone")
# What a target says where a feature is forbidden, if that is not the feature itself.
ONLY = {"given": "absent", "variable": "constant", "not 1": "1", "not 0": "0"}


def features_of(case: Case) -> frozenset[Feature]:
    found = {ALONE} if len(case.model.graph.node) == 1 else set()
    schema, declared = case.schema, case.declared()
    variables = {port.name for port in case.model.graph.input}
    for place, (formal, value) in enumerate(case.ports()):
        if formal.option == onnx.defs.OpSchema.FormalParameterOption.Optional:
            found.add(Feature("port", formal.name, "given" if value else "absent"))
        if not value:
            continue
        if not declared[value].HasField("tensor_type"):
            found.add(Feature("form", formal.name, "container"))
            continue
        tensor = declared[value].tensor_type
        # Forbidding the only type of a further output would forbid the nodes without it too.
        if len(formal.types) > 1 or value not in case.node.output[1:]:
            found.add(Feature("type", variable_of(schema, formal), type_name(tensor.elem_type)))
        if place > 0 and value in variables and formal.name != schema.inputs[0].name:
            found.add(Feature("port", formal.name, "variable"))
        if value in case.node.input and any(
            dim.HasField("dim_value") and dim.dim_value == 0 for dim in tensor.shape.dim
        ):
            found.add(Feature("form", formal.name, "empty"))
        is_scalar = tensor.HasField("shape") and not tensor.shape.dim
        if is_scalar or (place == 0 and value in case.node.input):
            found.add(Feature("form", formal.name, f"rank{len(tensor.shape.dim)}"))
    defaults = {name: each.default_value for name, each in schema.attributes.items()}
    for name, each in (defaults | {given.name: given for given in case.node.attribute}).items():
        if each.type == onnx.AttributeProto.STRING and each.s.decode().isidentifier():
            found.add(Feature("attribute", name, each.s.decode()))
        elif name in ("block_size", "batch_dims", "rotary_embedding_dim") and each.i != 0:
            found.add(Feature("attribute", name, "not 0"))
        elif each.type == onnx.AttributeProto.INT and name not in QUANTITIES:
            found.add(Feature("attribute", name, str(each.i)))
        elif name == "dilations" and set(each.ints) - {1}:
            found.add(Feature("attribute", name, "not 1"))
        elif each.type != onnx.AttributeProto.UNDEFINED and not defaults[name].name:
            found.add(Feature("form", name, "given"))
    return frozenset(found)


def causes_of(
    failing: list[frozenset[Feature]], running: list[frozenset[Feature]], size: int
) -> list[frozenset[Feature]]:
    """Sets of features that no running case has. Takes what they explain off `failing`."""
    order: list[Subject] = ["type", "attribute", "port", "form"]
    causes: list[frozenset[Feature]] = []
    while True:
        counts = Counter(
            frozenset(some)
            for each in failing
            for some in itertools.combinations(sorted(each), size)
        )
        telling = [cause for cause in counts if not any(cause <= each for each in running)]
        if not telling:
            return causes
        best = min(
            telling, key=lambda c: (-counts[c], sum(order.index(f.subject) for f in c), sorted(c))
        )
        causes.append(best)
        failing[:] = [each for each in failing if not best <= each]


def without(kernel: Kernel, feature: Feature, case: Case) -> Kernel:
    if feature.subject != "type":
        return replace(kernel, forbidden=kernel.forbidden | {feature})
    port = next(f.name for f, _ in case.ports() if variable_of(case.schema, f) == feature.name)
    schema = onnx.defs.get_schema(case.node.op_type, kernel.first, case.node.domain)
    formal = next((f for f in [*schema.inputs, *schema.outputs] if f.name == port), None)
    if formal is None:
        return kernel
    variable = variable_of(schema, formal)
    standard = {type_name(element) for text in formal.types if (element := element_of(text))}
    left = kernel.types.get(variable, standard) - {feature.word}
    return replace(kernel, types=kernel.types | {variable: left})


def narrowed(kernels: list[Kernel], outcomes: list[tuple[Case, bool]]) -> list[Kernel]:
    """The kernels, with limits against the cases that they take and that fail."""
    running = [features_of(case) for case, runs in outcomes if runs]
    failed = [
        case
        for case, runs in outcomes
        if not runs
        and any(kernel.takes(case.schema.since_version, features_of(case)) for kernel in kernels)
    ]
    failing = [features_of(case) for case in failed]
    if not running:
        return [] if failing else kernels
    for cause in causes_of(failing, running, 1) + causes_of(failing, running, 2)[:MOST_PAIRS]:
        witness = next(case for case in failed if cause <= features_of(case))
        kernels = [
            without(kernel, feature, witness) for kernel in kernels for feature in sorted(cause)
        ]
    usable = [kernel for kernel in kernels if all(kernel.types.values())]
    return [kernel for kernel in usable if not any(other.is_wider_than(kernel) for other in usable)]
