"""What a model says to samples, and how those are prepared."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from html import escape
from typing import Any, Literal, Self

from . import _core
from ._reports import Report
from ._running import FilePath

SHOWN_ANSWERS = 12


@dataclass(frozen=True, kw_only=True)
class Setup:
    """How samples are prepared and outputs are read, as docs/samples.md describes it.

    What is left out comes from the model's folder, or is guessed.
    """

    kind: (
        Literal["classes", "detections", "mask", "image", "embedding", "tokens", "sound"] | None
    ) = None
    answer_from: str | None = None
    labels: FilePath | None = None
    mean: Sequence[float] | None = None
    deviation: Sequence[float] | None = None
    pixel_range: float | None = None
    bgr: bool | None = None
    resize: Literal["bicubic", "bilinear"] | None = None
    fit: Literal["stretch", "crop", "pad"] | None = None
    height: int | None = None
    width: int | None = None
    sample_rate: int | None = None
    boxes: Literal["corners", "centres", "grid"] | None = None
    background: int | None = None
    least_score: float | None = None
    pooling: Literal["mean", "first", "last"] | None = None
    new_tokens: int | None = None


def choices_of(setup: Setup | None) -> _core.SetupChoices:
    choices = _core.SetupChoices()
    for key, value in asdict(setup or Setup()).items():
        if value is not None:
            setattr(choices, key, value)
    return choices


@dataclass(frozen=True)
class Candidate:
    """A label, a detection, or the nearest sample."""

    label: str
    score: float
    box: tuple[float, ...] | None
    """Left, top, right and bottom, in the photo's pixels."""


@dataclass(frozen=True)
class Answer:
    """What a model says to one sample."""

    sample: str
    answer: str | None
    best: list[Candidate]
    agreement: float | None
    """With `source`, which is what the model that it was held against says."""
    source: Self | None

    @classmethod
    def _of(cls, sample: str, entry: dict[str, Any]) -> Self:
        best = [
            Candidate(each["label"], each["score"], tuple(each.get("box", ())) or None)
            for each in entry["best"]
        ]
        source = cls._of(sample, entry["source"]) if "source" in entry else None
        return cls(sample, entry["answer"], best, entry.get("agreement"), source)


class Answers(Report):
    """The report of `Model.answer`. A notebook shows the samples that changed most."""

    @property
    def answers(self) -> list[Answer]:
        """Those that changed most come first."""
        return [Answer._of(each["sample"], each) for each in self["answers"]]

    @property
    def agreement(self) -> float | None:
        """None without another model."""
        return self.data.get("agreement")

    @property
    def accuracy(self) -> float | None:
        """None where the samples have no labels."""
        return self.data.get("accuracy")

    def _repr_html_(self) -> str:
        rows = "".join(map(_row_of, self["answers"][:SHOWN_ANSWERS]))
        skipped = [f"Skipped {each['sample']}: {each['reason']}" for each in self["skipped"]]
        lines = [*self["answers_summary"], *skipped[:SHOWN_ANSWERS]]
        return f"<p>{'<br>'.join(map(escape, lines))}</p><table>{rows}</table>"


def _row_of(entry: dict[str, Any]) -> str:
    media = "".join(
        f'<audio controls src="{url}"></audio>'
        if url.startswith("data:audio")
        else f'<img src="{url}" style="max-height: 160px">'
        for url in entry["previews"]
    )
    cells = [f"{escape(entry.get('text', entry['sample']))}<br>{media}", _cell_of(entry)]
    if "source" in entry:
        cells += [f"The source:<br>{_cell_of(entry['source'])}", f"{entry['agreement']:.4g}"]
    return "<tr>" + "".join(f'<td style="text-align: left">{cell}</td>' for cell in cells) + "</tr>"


def _cell_of(answer: dict[str, Any]) -> str:
    lines = [f"{each['label']} {each['score']:.3f}" for each in answer["best"]]
    return "<br>".join(map(escape, lines or [answer["answer"] or "nothing"]))
