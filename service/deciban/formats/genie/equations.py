"""GeNIe's equation nodes, which become numeric nodes."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from deciban.basics.diagnostics import shown
from deciban.formats.shared.draft import Draft
from deciban.formats.shared.draft_nodes import DraftNode, are_rising
from deciban.formats.shared.formulas import parsed
from deciban.formats.shared.markup import Element
from deciban.formats.shared.numbers import edge
from deciban.formats.shared.source import Fault, Place
from deciban.formats.shared.translation import COMMON_FUNCTIONS, Translator, by_state
from deciban.language.syntax import Call, Expression, Name, Text, constant, quoted

_FUNCTIONS = COMMON_FUNCTIONS | {
    "bernoulli/1": "if(bernoulli({}), 1, 0)",
    "beta/2": "beta({}, {})",
    "gamma/2": "gamma({}, {})",
    "normal/2": "normal({}, {})",
    "triangular/3": "triangular({}, {}, {})",
    "pow/2": "({} ^ {})",
}
MOST_BRANCHES = 100


class _Bounds(NamedTuple):
    lower: float
    upper: float


class Equations:
    """Those of one file. If it `rejects_outliers`, GeNIe throws away each sample that leaves a node's bounds."""

    def __init__(self, draft: Draft, nodes: list[Element], *, rejects_outliers: bool) -> None:
        self._draft = draft
        self._rejects_outliers = rejects_outliers
        self._elements = {element.attribute("id"): element for element in nodes if element.tag == "equation"}

    def define(self, node: DraftNode, definition: Element) -> None:
        place = definition.place
        left, _, right = definition.content.partition("=")
        if left.strip() != node.id:
            raise Fault("unsupported", f"The equation must start with {node.id}=.", place)
        parents = {parent.id: parent for parent in node.parents}

        def number_of(name: str) -> str:
            """A state counts as its position, from 0."""
            if name not in parents or not parents[name].states:
                return quoted(name)
            positions = [str(position) for position in range(len(parents[name].states))]
            return by_state([parents[name]], positions)

        tree = _with_ifs(parsed(right, place), parents, place)
        node.set_expression(Translator("GeNIe", _FUNCTIONS, parents, number_of, place).value(tree))
        bounds = _bounds(definition)
        if self._rejects_outliers:
            self._rule_out_beyond(bounds, node, place)

    def _rule_out_beyond(self, bounds: _Bounds, node: DraftNode, place: Place) -> None:
        """Rejecting samples is conditioning on the bounds."""
        sides = {"at_least": bounds.lower, "at_most": bounds.upper}
        interval = {side: bound for side, bound in sides.items() if math.isfinite(bound)}
        if not interval:
            return
        finding = {
            "id": f"{node.id} is within bounds",
            "node": node.id,
            "value": interval,
            "label": f"{node.id} is within the bounds outside which GeNIe rejects samples",
            "background": True,
        }
        self._draft.add_finding(finding, place)
        problem = f"The file rejects samples outside the bounds of {shown(node.id)}, which shifts its causes too."
        self._draft.warn("saved-findings", f"{problem} The bounds are a background finding.", place)

    def discretised(self, name: str) -> str:
        """The node that a table over `name` is really over: for an equation, a new one that says its interval."""
        if name not in self._elements:
            return name
        interval_id = f"{name} (interval)"
        if interval_id not in self._draft.nodes:
            self._declare_intervals(interval_id, name)
        return interval_id

    def _declare_intervals(self, interval_id: str, name: str) -> None:
        element = self._elements[name]
        intervals = element.needed("discretization").children("interval")
        edges = [_bounds(element.needed("definition")).lower]
        edges += [edge(interval.attribute("upper"), interval.place) for interval in intervals]
        if self._rejects_outliers:  # what lies beyond is ruled out by a finding
            edges = [-math.inf, *edges[1:-1], math.inf]
        if not intervals or not are_rising(edges):
            raise Fault("bad-value", f"The intervals of {shown(name)} must rise.", element.place)
        states = [interval.get("label") or f"State{index}" for index, interval in enumerate(intervals)]
        node = self._draft.declare(interval_id, element.place, states)
        node.set_intervals(edges)
        node.set_expression(quoted(name))
        self._draft.link(node, [name], element.place)


def _bounds(definition: Element) -> _Bounds:
    lower = edge(definition.get("lower") or "-inf", definition.place)
    upper = edge(definition.get("upper") or "inf", definition.place)
    return _Bounds(lower, upper)


def _with_ifs(expression: Expression, parents: Mapping[str, DraftNode], place: Place) -> Expression:
    """The same, with Choose and Switch as chains of if. Each gives 0 where nothing matches."""
    if not isinstance(expression, Call):
        return expression
    arguments = tuple(_with_ifs(argument, parents, place) for argument in expression.arguments)
    if expression.function not in ("choose", "switch"):
        return expression._replace(arguments=arguments)
    selector, *branches = arguments
    if not isinstance(selector, Name) or len(branches) > MOST_BRANCHES:  # anything else is drawn anew for each test
        message = f"Choose and Switch must select by a parent, among {MOST_BRANCHES} or fewer."
        raise Fault("unsupported", message, place)
    if expression.function == "switch":
        return _switch(selector, branches)
    states = parents[selector.name].states if selector.name in parents else []
    return _choose(selector, states, branches)


def _switch(selector: Name, branches: list[Expression]) -> Expression:
    """Of Switch(selector, key, value, key, value, ..., default), whose default may be left out."""
    default = branches.pop() if len(branches) % 2 else constant(0)
    return _chain_of_ifs(selector, branches[::2], branches[1::2], default)


def _choose(selector: Name, states: Sequence[str], values: list[Expression]) -> Expression:
    """Of Choose(selector, value for 0, value for 1, ...), where a state counts as its position."""
    if not states:
        return _chain_of_ifs(selector, [constant(index) for index in range(len(values))], values, constant(0))
    keys = [Text(state, 0) for state in states]
    if len(values) < len(states):
        return _chain_of_ifs(selector, keys[: len(values)], values, constant(0))
    last = len(states) - 1  # it needs no test
    return _chain_of_ifs(selector, keys[:last], values[:last], values[last])


def _chain_of_ifs(
    selector: Name, keys: Sequence[Expression], values: Sequence[Expression], default: Expression
) -> Expression:
    chain = default
    for key, value in zip(reversed(keys), reversed(values), strict=True):
        test = Call("==", (selector, key), 0)
        chain = Call("if", (test, value, chain), 0)
    return chain
