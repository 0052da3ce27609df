"""What a model answers with."""

from dataclasses import dataclass, field
from typing import Any, Literal, Self

from . import _core


class ModelWarning(UserWarning):
    """An edit or a save went ahead, but leaves a doubt."""


@dataclass(frozen=True)
class Type:
    """The inferred type of a value. None stands for what is unknown."""

    dtype: str | None
    """NumPy's name, such as "float32"."""
    shape: tuple[int | str | None, ...] | None
    """A text is a formula over the input sizes."""
    kind: str | None
    """Where it lives on a GPU backend: "Tensor", "ScalarTensor", "Shape" or "ScalarNative"."""
    text: str
    """The whole type, also of a sequence, a map or an optional."""

    @classmethod
    def _of(cls, found: _core.ValueType) -> Self:
        shape = None if found.shape is None else tuple(map(_size_of, found.shape))
        return cls(found.dtype or None, shape, found.kind or None, found.text)

    def __str__(self) -> str:
        return self.text


def _size_of(text: str) -> int | str | None:
    if text == "?":
        return None
    return int(text) if text.isascii() and text.isdigit() else text


@dataclass(frozen=True)
class Fix:
    """A change that resolves a problem. `Model.edit(fix.edits)` makes it."""

    title: str
    sure: bool
    """False for a guess."""
    evidence: list[str]
    doubts: list[str]
    edits: list[dict[str, Any]] = field(repr=False)

    @classmethod
    def _of(cls, entry: dict[str, Any]) -> Self:
        return cls(
            entry["title"], entry["sure"], entry["evidence"], entry["doubts"], entry["edits"]
        )


@dataclass(frozen=True)
class Problem:
    """An error, a warning or a note about a model."""

    severity: Literal["error", "warning", "note"]
    node: str | None
    message: str
    suspects: list[str]
    """The likely causes, the likeliest first."""

    @classmethod
    def _of(cls, entry: dict[str, Any]) -> Self:
        return cls(entry["severity"], entry["node"], entry["message"], entry["suspects"])
