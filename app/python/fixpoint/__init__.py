"""Exact symbolic types, fixes, transforms, runs and costs for ONNX models.

>>> model = fixpoint.open("model.onnx")
>>> model.type_of("logits").shape
('batch', 'sequence', 32000)
>>> model.bind(dims={"batch": 1}).simplify().save("out.onnx")
"""

import atexit
import os

from . import _core
from ._answers import Answer, Answers, Candidate, Setup
from ._core import Error
from ._core import version as __version__
from ._edits import Edits
from ._model import Model, open
from ._reports import Changes, Cost, Figures, Origin, OutputVerdict, Report, Verdict, Verification
from ._results import Fix, ModelWarning, Problem, Type
from ._running import Check, Runtime
from ._stand_ins import infer_shapes, simplify
from ._views import Graph, Node, Tensor, Value
from ._window import show

__all__ = [
    "Answer",
    "Answers",
    "Candidate",
    "Changes",
    "Check",
    "Cost",
    "Edits",
    "Error",
    "Figures",
    "Fix",
    "Graph",
    "Model",
    "ModelWarning",
    "Node",
    "Origin",
    "OutputVerdict",
    "Problem",
    "Report",
    "Runtime",
    "Setup",
    "Tensor",
    "Type",
    "Value",
    "Verdict",
    "Verification",
    "__version__",
    "infer_shapes",
    "open",
    "show",
    "simplify",
]

atexit.register(_core.end_visits)
os.register_at_fork(after_in_child=_core.forget_visits)
