"""Read-only views into a model. Each keeps its model alive."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from . import _core
from ._results import Type
from ._running import from_core

if TYPE_CHECKING:
    from numpy.typing import NDArray

Shown = TypeVar("Shown", _core.NodeView, _core.ValueView, _core.GraphView)


class Tensor:
    """A weight, or the tensor in an attribute. Its elements are read only when asked for."""

    def __init__(self, core: _core.TensorView) -> None:
        self._core = core

    @property
    def dtype(self) -> str:
        """NumPy's name, such as "float32"."""
        return self._core.dtype()

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self._core.shape())

    @property
    def is_sparse(self) -> bool:
        return self._core.is_sparse()

    def numpy(self) -> NDArray[Any]:
        """A read-only array, which is dense. Numbers that are in memory already are not copied."""
        if self.dtype == "string":
            return from_core(self._core.array())
        return self._core.bytes().view(self.dtype).reshape(self.shape)

    def raw(self) -> memoryview:
        """The numbers as ONNX packs them, also for types that NumPy lacks."""
        return self._core.bytes().data

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        array = self.numpy()
        return array.astype(dtype or array.dtype, copy=bool(copy))

    def __repr__(self) -> str:
        return f"<fixpoint.Tensor {self.dtype}{list(self.shape)}>"


class View(Generic[Shown]):
    """Two views are equal where they show the same part of the same model."""

    def __init__(self, core: Shown) -> None:
        self._core: Shown = core

    @property
    def name(self) -> str:
        """A node without a name of its own has that of its first output."""
        return self._core.name()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self._core.key() == other._core.key()

    def __hash__(self) -> int:
        return hash(self._core.key())

    def __repr__(self) -> str:
        return f"<fixpoint.{type(self).__name__} {self.name!r}>"


class Value(View[_core.ValueView]):
    """What flows between nodes: an input, a weight or a result."""

    @property
    def type(self) -> Type:
        """In a function, what holds for every call."""
        return Type._of(self._core.type())

    @property
    def graph(self) -> Graph:
        return Graph(self._core.graph())

    @property
    def producer(self) -> Node | None:
        """None for an input or a weight."""
        node = self._core.producer()
        return Node(node) if node else None

    @property
    def readers(self) -> list[Node]:
        """Each once, also those in bodies."""
        return list(map(Node, self._core.readers()))

    @property
    def tensor(self) -> Tensor | None:
        """Of a weight, or of a Constant's output."""
        tensor = self._core.tensor()
        return Tensor(tensor) if tensor else None

    @property
    def is_input(self) -> bool:
        return self._core.is_input()

    @property
    def is_output(self) -> bool:
        return self._core.is_output()


class Node(View[_core.NodeView]):
    """One use of an operator."""

    @property
    def op_type(self) -> str:
        return self._core.op_type()

    @property
    def domain(self) -> str:
        """Empty for ONNX's own operators."""
        return self._core.domain()

    @property
    def graph(self) -> Graph:
        return Graph(self._core.graph())

    @property
    def inputs(self) -> list[Value | None]:
        """None stands for an optional one that is left out."""
        return _values_with_gaps(self._core.inputs())

    @property
    def outputs(self) -> list[Value | None]:
        return _values_with_gaps(self._core.outputs())

    @property
    def attributes(self) -> dict[str, Any]:
        """Those that are set: numbers, texts, `Tensor`s, `Graph`s, or lists of them.

        None stands for one that the caller of a function gives.
        """
        return {each.name: _viewed(each.value) for each in self._core.attributes()}

    @property
    def bodies(self) -> list[Graph]:
        return list(map(Graph, self._core.bodies()))

    def __repr__(self) -> str:
        return f"<fixpoint.Node {self.op_type} {self.name!r}>"


class Graph(View[_core.GraphView]):
    """The main graph, a body or a function."""

    @property
    def nodes(self) -> list[Node]:
        """Producers come before their readers."""
        return list(map(Node, self._core.nodes()))

    @property
    def all_nodes(self) -> list[Node]:
        """The same, each followed by those in its bodies."""
        found = []
        for node in self.nodes:
            found.append(node)
            for body in node.bodies:
                found += body.all_nodes
        return found

    @property
    def values(self) -> list[Value]:
        """All that it defines."""
        return list(map(Value, self._core.values()))

    @property
    def inputs(self) -> list[Value]:
        return list(map(Value, self._core.inputs()))

    @property
    def outputs(self) -> list[Value]:
        return list(map(Value, self._core.outputs()))

    @property
    def weights(self) -> list[Value]:
        """Its initializers."""
        return list(map(Value, self._core.weights()))

    @property
    def owner(self) -> Node | None:
        """The node that holds a body."""
        node = self._core.owner()
        return Node(node) if node else None


def _values_with_gaps(values: Iterable[_core.ValueView | None]) -> list[Value | None]:
    return [Value(value) if value else None for value in values]


def _viewed(value: object) -> object:
    if isinstance(value, list):
        return list(map(_viewed, value))
    if isinstance(value, _core.TensorView):
        return Tensor(value)
    return Graph(value) if isinstance(value, _core.GraphView) else value
