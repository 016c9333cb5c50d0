"""A case with its meaning settled: the one place where its document's keys are read and its text is parsed."""

from collections.abc import Mapping, Sequence

import msgspec

from deciban.case.cells import Expressions
from deciban.case.document import Json
from deciban.case.findings import Finding, read_findings
from deciban.case.nodes import Node, read_node
from deciban.case.parameters import Parameter, read_parameter
from deciban.case.particulars import Particulars, read_particulars
from deciban.case.prose import Prose
from deciban.case.provenance import ChangedCell, ChangedFigure, ChangedParameter
from deciban.case.questions import Question, read_question
from deciban.case.scales import Scale, read_scale
from deciban.case.scenarios import Scenario, read_scenario
from deciban.case.tables import NO_TABLES, PlainTable


class Case(msgspec.Struct, eq=False):
    """Its lists are in the order written, so the nth node is at /nodes/n. Names are checked when a model is built."""

    id: str | None
    title: str | None
    background: Prose
    assumptions: Prose
    source: str | None
    particulars: Particulars
    parameters: Sequence[Parameter]
    nodes: Sequence[Node]
    questions: Sequence[Question]
    findings: Sequence[Finding]
    scenarios: Sequence[Scenario]
    scale: Scale | None
    data_sets: Mapping[str, Json]  # each method gives those that it uses their types
    analyses: Mapping[str, Json]  # likewise each analysis, for its options
    expressions: Expressions
    changed_figures: Sequence[ChangedFigure] = ()  # by the request's options; each parameter or node has its own too


def interpret(
    document: Json, changed_figures: Sequence[ChangedFigure] = (), tables: Mapping[int, PlainTable] = NO_TABLES
) -> Case:
    """`document` has passed the schema, and its instances of fragments are written out.

    It already holds the new values of `changed_figures`. If it is an outline, `tables` are those that it lacks.
    """
    expressions = Expressions()
    case = Case(
        id=document.get("id"),
        title=document.get("title"),
        background=Prose.of(document.get("background", ())),
        assumptions=Prose.of(document.get("assumptions", ())),
        source=document.get("source"),
        particulars=read_particulars(document.get("report", {})),
        parameters=[read_parameter(parameter, expressions) for parameter in document.get("parameters", ())],
        nodes=[read_node(node, expressions, tables.get(position)) for position, node in enumerate(document["nodes"])],
        questions=[read_question(question) for question in document.get("questions", ())],
        findings=read_findings(document.get("findings", ()), expressions),
        scenarios=[read_scenario(scenario, expressions) for scenario in document.get("scenarios", ())],
        scale=read_scale(document["scale"]) if "scale" in document else None,
        data_sets=document.get("data", {}),
        analyses=document.get("analyses", {}),
        expressions=expressions,
        changed_figures=changed_figures,
    )
    if changed_figures:
        _mark_changes(case)
    return case


def _mark_changes(case: Case) -> None:
    parameter_changes: dict[str, ChangedParameter] = {}
    cell_changes: dict[str, list[ChangedCell]] = {}
    for figure in case.changed_figures:
        if isinstance(figure, ChangedParameter):
            parameter_changes.setdefault(figure.parameter, figure)  # options may repeat one another
        else:
            cell_changes.setdefault(figure.node, []).append(figure)
    for parameter in case.parameters:
        parameter.change = parameter_changes.get(parameter.id)
    for node in case.nodes:
        node.changed_cells = cell_changes.get(node.id, ())
