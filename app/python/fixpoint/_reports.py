"""What a command of fixpoint-cli says, as an object."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, Self

from . import _core

VerdictWord = Literal["same", "undecided", "differs"]
Count = int | str | None
"""A number, a formula over the open sizes, or None where it is unknown."""


class Report:
    """It prints as its command's text, is indexed as its JSON, and is true where it has passed."""

    def __init__(self, report: _core.Report) -> None:
        self.text = report.text
        self.passed = report.passed
        self._json = report.json

    @cached_property
    def data(self) -> dict[str, Any]:
        data: dict[str, Any] = json.loads(self._json)
        return data

    def __getitem__(self, key: str) -> Any:
        return self.data[key]

    def __contains__(self, key: str) -> bool:
        return key in self.data

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return self.text.rstrip("\n")


@dataclass(frozen=True)
class OutputVerdict:
    name: str
    verdict: VerdictWord
    error: float | None
    """The greatest in any trial, as a share. None where none was measured."""
    reason: str


@dataclass(frozen=True)
class Verdict:
    """Whether two models compute the same. It is true only for "same"."""

    verdict: VerdictWord
    reason: str
    outputs: list[OutputVerdict]

    @classmethod
    def _of(cls, entry: dict[str, Any]) -> Self:
        outputs = [
            OutputVerdict(each["name"], each["verdict"], each["error"], each["reason"])
            for each in entry.get("outputs", ())
        ]
        return cls(entry["verdict"], entry["reason"], outputs)

    def __bool__(self) -> bool:
        return self.verdict == "same"

    def __str__(self) -> str:
        return self.reason


@dataclass(frozen=True)
class Origin:
    """The first node whose numbers differ."""

    node: str
    operator: str
    module: str | None
    """Of PyTorch, where the model was held against that."""
    confirmed: bool
    """Whether the outputs agree once this node's result is replaced."""


class Verification(Report):
    """Of `Model.verify`."""

    @property
    def verdict(self) -> Verdict | None:
        """None where there was nothing to compare with."""
        return Verdict._of(self.data) if "verdict" in self else None

    @property
    def origin(self) -> Origin | None:
        return Origin(**self["origin"]) if self.data.get("origin") else None

    @property
    def first_nan(self) -> str | None:
        """The first node that makes a NaN out of none."""
        return self.data.get("first_nan")


class Changes(Report):
    """Of `Model.changes`."""

    @property
    def verdict(self) -> Verdict | None:
        """None where the model was not made by an edit, or by a fix that was run."""
        return Verdict._of(self["check"]) if "check" in self else None

    @property
    def rewrites(self) -> dict[str, int]:
        """How often each pattern was applied."""
        return dict(self.data.get("rewrites", {}))

    @property
    def notes(self) -> list[str]:
        return list(self.data.get("notes", ()))


@dataclass(frozen=True)
class Figures:
    """What a node, a module or a model costs. docs/cost.md defines each."""

    macs: Count
    operations: Count
    parameters: Count
    weight_bytes: Count
    input_bytes: Count
    output_bytes: Count
    at_least: list[str]
    """Those of the above that leave out something unknown."""

    @classmethod
    def _of(cls, entry: dict[str, Any]) -> Self:
        known = {"at_least": []} | entry
        return cls(*(known[name] for name in cls.__dataclass_fields__))


class Cost(Report):
    """Of `Model.cost`."""

    @property
    def total(self) -> Figures:
        return Figures._of(self["total"])

    @property
    def peak_bytes(self) -> Count:
        """Of the values that are alive at one time."""
        peak: Count = self["total"]["peak_bytes"]
        return peak

    @cached_property
    def nodes(self) -> list[tuple[str, Figures]]:
        """With their names, which need not differ."""
        return [(each["name"], Figures._of(each)) for each in self["nodes"]]

    @cached_property
    def modules(self) -> dict[str, Figures]:
        return {each["name"]: Figures._of(each) for each in self["modules"]}
