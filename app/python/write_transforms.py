"""Prints fixpoint/_transforms.py: a method for each edit that the core has registered."""

import keyword
import textwrap

from fixpoint import _core
from fixpoint._arguments import FORMS

HEAD = '''"""Made by write_transforms.py. To renew it, run the tests with FIXPOINT_UPDATE_DOCS=1."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, Literal, Self

from ._arguments import Attribute, GraphLike, NodeLike, TensorLike, Text, ValueLike
from ._results import Type
from ._running import Check, FilePath, Runtime


class Transforms(ABC):
    @abstractmethod
    def _transformed(
        self,
        name: str,
        arguments: Sequence[Any],
        check: bool | Check = True,
        runtime: Runtime | None = None,
    ) -> Self: ...
'''


def name_of(parameter: _core.Parameter) -> str:
    is_taken = keyword.iskeyword(parameter.key) or parameter.key == "operator"
    return f"{parameter.key}_" if is_taken else parameter.key


def declaration_of(parameter: _core.Parameter) -> str:
    declaration = f"{name_of(parameter)}: {FORMS[parameter.type].annotation}"
    if parameter.is_required:
        return declaration
    if parameter.fallback in ("", [], {}):
        return f"{declaration} | None = None"
    return f"{declaration} = {parameter.fallback!r}"


def method_for(edit: _core.TransformSpec) -> str:
    parameters = sorted(edit.parameters, key=lambda each: not each.is_required)
    declarations = ["self", *map(declaration_of, parameters)]
    if edit.is_checked:
        declarations += ["check: bool | Check = True", "*", "runtime: Runtime | None = None"]
    arguments = ", ".join(map(name_of, edit.parameters))
    lines = textwrap.wrap(edit.purpose, 88)
    if parameters:
        lines += ["", *(f"{name_of(each)}: {each.purpose}" for each in parameters)]
    documentation = textwrap.indent('"""' + "\n".join(lines) + '\n"""', " " * 8)
    check = ", check, runtime" if edit.is_checked else ""
    return (
        f"\n    def {edit.name}({', '.join(declarations)}) -> Self:\n{documentation}\n"
        f'        return self._transformed("{edit.name}", [{arguments}]{check})\n'
    )


if __name__ == "__main__":
    print(HEAD + "".join(map(method_for, _core.transforms())), end="")
