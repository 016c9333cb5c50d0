"""Put a case's nodes, questions and findings together."""

from deciban.basics.diagnostics import Diagnostics, listed
from deciban.case.attachments import Attachments
from deciban.case.cell_parameters import with_cell_parameters
from deciban.case.interpreted import Case
from deciban.model.builder import Builder
from deciban.model.cycles import check_cycles
from deciban.model.exact import TableEngine
from deciban.model.findings import read_evidence
from deciban.model.model import Model
from deciban.model.nodes import declare_nodes, define_node
from deciban.model.protocol import Engine
from deciban.model.questions import read_questions
from deciban.model.row_sums import check_rows
from deciban.model.scope import Scope
from deciban.model.uncertainties import UncertaintyReader


def build_model(case: Case, files: Attachments, diagnostics: Diagnostics) -> Model:
    """Raises `CaseError` with every fault that can be found without inference."""
    case = with_cell_parameters(case, diagnostics)
    builder = Builder(case, files, diagnostics)

    # Every node is declared before any is defined, since a parent may be written after its child.
    declared = declare_nodes(builder, case.nodes)
    check_cycles(builder.scope, diagnostics)
    asked = {name for question in case.questions for name in question.nodes}
    for variable in declared:
        define_node(builder, variable, is_asked=variable.id in asked)
    questions = read_questions(builder, case.questions)

    numeric_nodes = None
    if builder.definitions and not diagnostics.errors:
        from deciban.model.numeric.nodes import NumericNodes  # scipy is slow to import

        numeric_nodes = NumericNodes(builder)

    network = builder.network()
    check_rows(builder, network)
    findings = read_evidence(builder.scope, case.findings, diagnostics)
    diagnostics.raise_errors()
    _warn_of_midpoints(builder.scope, diagnostics)

    engine: Engine = TableEngine(network, builder.variables)
    if numeric_nodes:
        from deciban.model.numeric.engine import NumericEngine  # scipy is slow to import

        engine = NumericEngine(network, numeric_nodes, questions)
    return Model(
        case,
        builder.scope,
        network,
        engine,
        builder.variables,
        builder.formulas,
        builder.unweighted,
        builder.utilities,
        questions,
        findings,
        diagnostics,
        UncertaintyReader(builder.scope),
    )


def _warn_of_midpoints(scope: Scope, diagnostics: Diagnostics) -> None:
    if not scope.at_midpoints:
        return
    parents = set().union(*scope.at_midpoints.values())
    names = [name for name in scope.nodes if name in parents]
    message = (
        f"The model cuts {listed(names)} into intervals, and calculates as if each value lay in the middle of its "
        "interval. Narrower intervals could give a very different ratio. Use a numeric node unless that is meant."
    )
    diagnostics.warning("interval-midpoints", f"{scope.nodes[names[0]].pointer}/intervals", message, nodes=names)
