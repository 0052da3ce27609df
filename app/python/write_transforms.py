"""Prints fixpoint/_transforms.py: a method for each transform that the core has registered."""

import keyword
import textwrap

from fixpoint import _core

HEAD = '''"""Made by write_transforms.py. To renew it, run the tests with FIXPOINT_UPDATE_DOCS=1."""

import operator
import os
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, Self

from ._running import Check, FilePath

# Numbers and lists of them are taken as one would type them.
Text = FilePath | float | Sequence[float]


def _text(given: Text) -> str:
    return os.fspath(given) if isinstance(given, str | os.PathLike) else str(given)


def _sizes(given: Mapping[str, int] | None) -> dict[str, int]:
    return {name: operator.index(size) for name, size in (given or {}).items()}


def _list(given: Sequence[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


class Transforms(ABC):
    @abstractmethod
    def _transformed(self, name: str, arguments: dict[str, Any], check: bool | Check) -> Self: ...
'''

# For each type of parameter: its annotation, and what makes the core's argument of it.
FORMS = {
    bool: ("bool", "bool"),
    int: ("int", "operator.index"),
    str: ("Text", "_text"),
    list: ("Sequence[str]", "_list"),
    dict: ("Mapping[str, int]", "_sizes"),
}


def name_of(parameter: _core.Parameter) -> str:
    is_taken = keyword.iskeyword(parameter.key) or parameter.key == "operator"
    return f"{parameter.key}_" if is_taken else parameter.key


def declaration_of(parameter: _core.Parameter) -> str:
    fallback = parameter.fallback
    declaration = f"{name_of(parameter)}: {FORMS[type(fallback)][0]}"
    if parameter.is_required:
        return declaration
    if isinstance(fallback, dict):
        return f"{declaration} | None = None"
    return f"{declaration} = {tuple(fallback) if isinstance(fallback, list) else fallback!r}"


def method_for(transform: _core.TransformSpec) -> str:
    own = (each for each in transform.parameters if each.key != "check")
    parameters = sorted(own, key=lambda each: not each.is_required)
    declarations = ", ".join(
        ["self", *map(declaration_of, parameters), "check: bool | Check = True"]
    )
    arguments = ", ".join(
        f'"{each.key}": {FORMS[type(each.fallback)][1]}({name_of(each)})' for each in parameters
    )
    lines = textwrap.wrap(transform.purpose, 88)
    if parameters:
        lines += ["", *(f"{name_of(each)}: {each.purpose}" for each in parameters)]
    documentation = textwrap.indent('"""' + "\n".join(lines) + '\n"""', " " * 8)
    return (
        f"\n    def {transform.name}({declarations}) -> Self:\n{documentation}\n"
        f'        return self._transformed("{transform.name}", {{{arguments}}}, check)\n'
    )


if __name__ == "__main__":
    print(HEAD + "".join(map(method_for, _core.transforms())), end="")
