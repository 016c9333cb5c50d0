"""What the names in a case refer to."""

import msgspec

from deciban.basics.diagnostics import Diagnostics, shown
from deciban.case.attachments import Attachments
from deciban.case.interpreted import Case
from deciban.case.nodes import NodeKind
from deciban.model.parameters import Parameters
from deciban.model.parts import Variable


class Scope(msgspec.Struct, frozen=True, eq=False):
    case: Case
    files: Attachments
    nodes: dict[str, Variable]  # by id, in the case's order. A utility node is not a variable, and is not here.
    parameters: Parameters
    # By node: the parents with intervals that its expression takes as numbers, each interval at its midpoint.
    at_midpoints: dict[str, set[str]] = msgspec.field(default_factory=dict)

    def node(self, name: str, pointer: str, diagnostics: Diagnostics) -> Variable | None:
        """The variable of that name. None, after an error at `pointer`, if there is none."""
        if name in self.nodes:
            return self.nodes[name]
        if any(node.id == name and node.kind is NodeKind.UTILITY for node in self.case.nodes):
            message = f"{shown(name)} is a utility node, which has no states. Name another node."
            diagnostics.error("wrong-node-type", pointer, message)
        else:
            diagnostics.unknown("unknown-node", pointer, f"There is no node {shown(name)}.", name, self.nodes)
        return None
