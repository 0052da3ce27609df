"""Many edits as one."""

from collections.abc import Sequence
from typing import Any, Self

from . import _core
from ._arguments import arguments_of
from ._running import Check, Runtime
from ._transforms import Transforms


class Edits(Transforms):
    """Collects edits for `Model.edit`, through the same methods that a model has.

    A view of the edited model follows its node or value through the edits before it.

    >>> edits = fixpoint.Edits()
    >>> for node in model.graph.nodes:
    ...     edits.rename_node(node, "old/" + node.name)
    >>> model.edit(edits)
    """

    def __init__(self) -> None:
        self._requests: list[_core.EditRequest] = []

    def __len__(self) -> int:
        return len(self._requests)

    def _transformed(
        self,
        name: str,
        arguments: Sequence[Any],
        check: bool | Check = True,
        runtime: Runtime | None = None,
    ) -> Self:
        if isinstance(check, Check) or runtime:
            raise TypeError("A Check or a Runtime holds for all the edits, and goes to Model.edit")
        unchecked = {} if check else {"check": False}
        self._requests.append(_core.EditRequest(name, arguments_of(name, arguments) | unchecked))
        return self
