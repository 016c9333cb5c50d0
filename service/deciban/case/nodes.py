"""A node of a case, with its kind and its states settled."""

from collections.abc import Mapping, Sequence
from enum import Enum
from itertools import pairwise
from types import MappingProxyType

import msgspec

from deciban.basics.numerals import spelt
from deciban.case.cells import Expressions, Written
from deciban.case.document import Json
from deciban.case.provenance import ChangedCell
from deciban.case.tables import RowCounts, Table, read_table

DEFAULT_STATES = ("true", "false")
_NO_LABELS: Mapping[str, str] = MappingProxyType({})  # shared, so that no node needs a dictionary of its own


class NodeKind(Enum):
    CHANCE = "chance"  # it has states, which may stand for values or for intervals
    NUMERIC = "number"  # it has no states, and is integrated
    DECISION = "decision"
    UTILITY = "utility"


CHANCE = NodeKind.CHANCE  # for loops over every node, since an enum's members are slow to look up


class Node(msgspec.Struct, eq=False, gc=False):
    id: str
    kind: NodeKind
    states: Sequence[str]  # as listed, named after the values or intervals, or the default; none if it can have none
    lists_states: bool  # whether its author wrote any
    parents: Sequence[str]
    table: Table | None
    expression: Written | None = None
    values: Sequence[float] = ()  # the number that each state stands for
    edges: Sequence[float] = ()  # of the intervals that the states stand for
    has_number_type: bool = False  # whether its author gave it that type, which values or intervals do not need
    counts: Sequence[RowCounts | None] | None = None  # for each written row of the table
    unit: str | None = None
    label: str | None = None
    description: str | None = None
    state_labels: Mapping[str, str] = _NO_LABELS
    source: str | None = None
    position: Sequence[float] | None = None
    changed_cells: Sequence[ChangedCell] = ()  # `table` has their new values, for which `source` does not vouch

    @property
    def is_numbered(self) -> bool:
        """Whether its states stand for values or for intervals."""
        return bool(self.values or self.edges)

    @property
    def is_number(self) -> bool:
        """Whether it is a quantity, with states or without."""
        return self.kind is NodeKind.NUMERIC or self.is_numbered


_KINDS = {kind.value: kind for kind in NodeKind}
_USUAL_FIELDS = frozenset({"id", "states", "parents", "table"})


def read_node(written: Json, expressions: Expressions, table: Table | None = None) -> Node:
    """`written` has passed the schema. `table` is its own, if that has been read already."""
    if table is None and "table" in written:
        table = read_table(written["table"], expressions)
    node = Node(
        written["id"],
        CHANCE,
        written.get("states", DEFAULT_STATES),
        "states" in written,
        written.get("parents", ()),
        table,
    )
    if not _USUAL_FIELDS.issuperset(written):  # the nodes of a large network mostly have no others
        _read_definition(node, written, expressions)
        _read_wording(node, written)
    return node


def _read_definition(node: Node, written: Json, expressions: Expressions) -> None:
    node.values = written.get("values", ())
    node.edges = [float(edge) for edge in written.get("intervals", ())]
    node.counts = written.get("counts")
    if "expression" in written:
        node.expression = expressions.written(written["expression"])
    node.kind = _KINDS[written.get("type", "chance")]
    node.has_number_type = node.kind is NodeKind.NUMERIC
    if node.has_number_type and node.is_numbered:
        node.kind = NodeKind.CHANCE
    if node.kind in (NodeKind.NUMERIC, NodeKind.UTILITY):
        node.states = ()
    elif node.is_numbered and not node.lists_states:
        node.states = states_named_after(node.values, node.edges)


def _read_wording(node: Node, written: Json) -> None:
    node.unit = written.get("unit")
    node.label = written.get("label")
    node.description = written.get("description")
    node.state_labels = written.get("state_labels", _NO_LABELS)
    node.source = written.get("source")
    node.position = written.get("position")


def has_numbered_states(written: Json) -> bool:
    """`Node.is_numbered`, for options and fragments, which meet a node before it can be read."""
    return "values" in written or "intervals" in written


def is_quantity(written: Json) -> bool:
    """`Node.is_number`, likewise."""
    return written.get("type") == NodeKind.NUMERIC.value or has_numbered_states(written)


def lacks_named_states(written: Json) -> bool:
    """Whether it is a utility, or a quantity whose author listed no states."""
    return written.get("type") == NodeKind.UTILITY.value or (is_quantity(written) and "states" not in written)


def states_named_after(values: Sequence[float], edges: Sequence[float]) -> list[str]:
    """The names of a node's states where its author gave none: "2.5" for a value, and "0 to 10" for an interval."""
    if values:
        return [_spelt(value) for value in values]
    return [f"{_spelt(low)} to {_spelt(high)}" for low, high in pairwise(edges)]


def _spelt(number: float) -> str:
    return spelt(number).replace("inf", "Infinity")
