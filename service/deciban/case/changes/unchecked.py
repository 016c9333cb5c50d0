"""A document before its schema has seen it, and the same with a revision written in.

Options come before the schema: they may supply a missing value or leave out a faulty finding, and what they add
is then checked as if the author had written it.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple, Self

from deciban.case.cells import Expressions
from deciban.case.changes.kinds import AddAnalysis, AddQuestion, Typed
from deciban.case.changes.revision import Revision
from deciban.case.document import Json
from deciban.case.finding_names import finding_names
from deciban.case.nodes import Node, read_node
from deciban.case.parameters import stated_figure, with_value
from deciban.case.provenance import ChangedCell, StatedFigure
from deciban.case.stand_ins import without_stand_in

_LISTS = ("nodes", "parameters", "questions", "findings")


class OptionFinding(NamedTuple):
    node: str
    field: Literal["state", "value"]
    observed: Typed
    is_background: bool


class UncheckedCase:
    def __init__(self, document: Json) -> None:
        self._document = document
        self.written_nodes: dict[str, Json] = _by_id(document.get("nodes", ()))
        self.nodes = _NodesOnDemand(self.written_nodes)
        parameters = _by_id(document.get("parameters", ()))
        self.parameters = {name: stated_figure(parameter) for name, parameter in parameters.items()}
        self.finding_ids = finding_names(document.get("findings", ()))

    @classmethod
    def of(cls, document: object) -> Self | None:
        """None unless the parts that options change are lists of objects, with text for their names."""
        if not isinstance(document, dict) or not isinstance(document.get("analyses", {}), dict):
            return None
        for field in _LISTS:
            items = document.get(field, [])
            if not isinstance(items, list) or not all(_is_named_by_text(item) for item in items):
                return None
        return cls(document)

    def add_parameters(self, names: Sequence[str]) -> None:
        """With no values, which a revision will give."""
        if names:
            parameters = [*self._document.get("parameters", ()), *({"id": name} for name in names)]
            self._document = self._document | {"parameters": parameters}
            self.parameters.update(dict.fromkeys(names, StatedFigure(None)))

    def revised(self, revision: Revision[OptionFinding]) -> Json:
        """A new document, which shares with this one whatever has not changed."""
        document = dict(self._document)
        if revision.added_analyses:
            document["analyses"] = _with_analyses(document.get("analyses", {}), revision.added_analyses)
        if revision.added_questions:
            questions = [_written_question(question) for question in revision.added_questions]
            document["questions"] = [*document.get("questions", ()), *questions]
        if revision.left_out or revision.added_findings:
            findings = [_written_finding(added.finding) for added in revision.added_findings]
            document["findings"] = [*self._kept_findings(revision), *findings]
            if isinstance(document.get("scenarios"), list):
                gone = revision.left_out - set(finding_names(document["findings"]))
                document["scenarios"] = [_not_leaving_out(scenario, gone) for scenario in document["scenarios"]]
        if revision.values:
            document["parameters"] = [_with_value(parameter, revision.values) for parameter in document["parameters"]]
        if "nodes" in document and (revision.changed_cells or revision.added_questions):
            document["nodes"] = _revised_nodes(document["nodes"], revision)
        return document

    def finding_positions(self, revision: Revision[OptionFinding]) -> Callable[[int], int]:
        """From a finding's position in the revised document to where it would stand if none were left out."""
        kept = self._kept_positions(revision)
        left_out_count = len(self.finding_ids) - len(kept)
        return lambda position: kept[position] if position < len(kept) else position + left_out_count

    def _kept_positions(self, revision: Revision[OptionFinding]) -> list[int]:
        return [position for position, name in enumerate(self.finding_ids) if name not in revision.left_out]

    def _kept_findings(self, revision: Revision[OptionFinding]) -> list[Json]:
        """Each keeps the name that it had, so "blood (2)" is given its id if "blood" has gone."""
        positions = self._kept_positions(revision)
        kept = [self._document["findings"][position] for position in positions]
        old_names = [self.finding_ids[position] for position in positions]
        return [
            finding if new_name == old_name else finding | {"id": old_name}
            for finding, old_name, new_name in zip(kept, old_names, finding_names(kept), strict=True)
        ]


class _NodesOnDemand(Mapping[str, Node]):
    """Ask for one only when the document is known to have passed the schema."""

    def __init__(self, written: Mapping[str, Json]) -> None:
        self._written = written
        self._read: dict[str, Node] = {}

    def __getitem__(self, name: str) -> Node:
        if name not in self._read:
            self._read[name] = read_node(self._written[name], Expressions())
        return self._read[name]

    def __contains__(self, name: object) -> bool:
        return name in self._written

    def __iter__(self) -> Iterator[str]:
        return iter(self._written)

    def __len__(self) -> int:
        return len(self._written)


def _is_named_by_text(item: object) -> bool:
    return isinstance(item, dict) and isinstance(item.get("id", ""), str) and isinstance(item.get("node", ""), str)


def _by_id(items: Sequence[Json]) -> dict[str, Json]:
    return {item["id"]: item for item in items if "id" in item}


def _with_analyses(written: Json, added: Sequence[AddAnalysis]) -> Json:
    analyses: Json = {analysis.name: {} for analysis in added} | written
    for analysis in added:
        if isinstance(analyses[analysis.name], dict):
            analyses[analysis.name] = {**analyses[analysis.name], **analysis.options}
    return analyses


def _with_value(parameter: Json, values: Mapping[str, Typed]) -> Json:
    if parameter.get("id") in values:
        return with_value(parameter, values[parameter["id"]])
    return parameter


def _written_question(question: AddQuestion) -> Json:
    written: Json = {"id": question.id}
    for side, states_by_node in question.sides.items():
        written[side] = {node: states[0] if len(states) == 1 else states for node, states in states_by_node.items()}
    return written


def _written_finding(finding: OptionFinding) -> Json:
    written: Json = {"node": finding.node, finding.field: finding.observed}
    if finding.is_background:
        written["background"] = True
    return written


def _revised_nodes(nodes: Sequence[Json], revision: Revision[OptionFinding]) -> list[Json]:
    cells_by_node: dict[str, list[ChangedCell]] = {}
    for cell in revision.changed_cells:
        cells_by_node.setdefault(cell.node, []).append(cell)
    asked = {name for question in revision.added_questions for side in question.sides.values() for name in side}

    revised = list(nodes)
    positions = {node["id"]: position for position, node in enumerate(nodes) if "id" in node}
    for name in positions.keys() & {*cells_by_node, *asked}:
        position = positions[name]
        node = nodes[position]
        if name in cells_by_node:
            revised[position] = node | {"table": _with_cells(node["table"], cells_by_node[name])}
        else:
            revised[position] = without_stand_in(node)
    return revised


def _with_cells(table: Sequence[list[float]], cells: Sequence[ChangedCell]) -> list[list[float]]:
    rows = list(table)
    for row in {cell.row for cell in cells}:
        rows[row] = list(rows[row])
    for cell in cells:
        rows[cell.row][cell.column] = cell.value
    return rows


def _not_leaving_out(scenario: object, gone: set[str]) -> object:
    """A scenario cannot leave out a finding that an option has left out already, and need not."""
    if not isinstance(scenario, dict) or not isinstance(scenario.get("without"), list):
        return scenario
    remaining = [name for name in scenario["without"] if not isinstance(name, str) or name not in gone]
    return scenario | {"without": remaining}
