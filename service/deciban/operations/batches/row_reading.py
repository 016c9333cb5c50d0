"""Check a batch's row, and add its findings to the model's."""

from collections.abc import Hashable
from functools import partial
from typing import Any, NamedTuple

from deciban.basics.diagnostics import CaseError, Diagnostic, Diagnostics
from deciban.basics.json_text import Decoded, decode
from deciban.case import shape
from deciban.case.changes.kinds import AddFinding
from deciban.case.checking import report
from deciban.case.document import Json
from deciban.case.findings import LabData, read_findings
from deciban.case.provenance import Author, AuthorKind
from deciban.model import Model
from deciban.model.parts import Evidence
from deciban.model.repeats import repeatable_ratios
from deciban.model.variants import Variant
from deciban.operations.batches.roles import TABLE_INPUTS, Family
from deciban.operations.submission import bytes_of

_ROW_SCHEMA = "batch.schema.json#/$defs/row"
_MOST_REMEMBERED = 20_000
_LARGEST_EXACT_INTEGER = 2**53

RowId = str | int | None  # None if the row has none that can be written back


class ReadRow(NamedTuple):
    id: RowId
    model: Model  # with the row's findings, and diagnostics of its own
    written: Json  # which has passed the schema, unless the model has errors


def family_of(row: Json) -> Family:
    family: Family = row.get("roles", {}) | {name: row[name] for name in TABLE_INPUTS if name in row}
    return family


class RowReader:
    def __init__(self, model: Model, *, has_families: bool = False) -> None:
        self._model = model
        self._has_families = has_families
        self._taken_ids = {evidence.id for evidence in model.findings}
        # Rows repeat the same few findings, so each is checked and read once. The key is its fields with their text.
        self._remembered: dict[tuple[tuple[str, str], ...], Evidence] = {}
        self._most_remembered = _MOST_REMEMBERED + model.state_count  # room for every state, however wide the sheet
        self._names_by_ratios: dict[Hashable, str] = {}
        self._may_repeat = False  # whether two remembered findings could repeat each other, which is rare
        self.has_read_laboratory_data = False

    def read(self, position: int, row: Any) -> ReadRow:
        """`row` is whatever the caller sent. Its faults are in the diagnostics of the model that comes back."""
        if recalled := self._recalled(position, row):
            return recalled
        diagnostics = Diagnostics([partial(_into_row, position)])
        try:
            decoded = row if isinstance(row, Decoded) else decode(bytes_of(row, diagnostics), diagnostics)
            row = decoded.document
            if not decoded.faults and (recalled := self._recalled(position, row)):
                return recalled
            report(decoded, _ROW_SCHEMA, diagnostics)
            diagnostics.raise_errors()
        except CaseError:
            return ReadRow(_id_of_faulty(row), self._model.given([], diagnostics), {})
        if not row.get("findings"):
            return ReadRow(row["id"], self._model.given(self._model.findings, self._diagnostics(position)), row)
        model = self._partly_recalled(position, row) or self._changed_by(position, row)
        return ReadRow(row["id"], model, row)

    def _partly_recalled(self, position: int, row: Json) -> Model | None:
        """Read only the findings that no earlier row had. None if a message is due, since its place is in the whole."""
        findings = row["findings"]
        try:
            recalled = [self._remembered.get(tuple(finding.items())) for finding in findings]
        except TypeError:  # a finding holds a list or an object
            return None
        unread = [finding for finding, evidence in zip(findings, recalled, strict=True) if evidence is None]
        if len(unread) == len(findings):
            return None
        of_unread = self._changed_by(position, row | {"findings": unread})
        if of_unread.diagnostics.recorded:
            return None
        newly_read = iter(of_unread.findings[len(self._model.findings) :])
        added = [evidence or next(newly_read) for evidence in recalled]
        if not _has_distinct_ids(added) or _has_repeat(added):
            return None
        return self._model.given(self._model.findings + added, of_unread.diagnostics)

    def _changed_by(self, position: int, row: Json) -> Model:
        """`row` has passed its schema."""
        model = self._model
        diagnostics = self._diagnostics(position)
        author = Author(AuthorKind.ROW, str(row["id"]))
        findings = read_findings(row["findings"], model.case.expressions, self._taken_ids)
        self.has_read_laboratory_data |= any(isinstance(finding.observation, LabData) for finding in findings)
        variant = Variant(model, [AddFinding(finding, author) for finding in findings], diagnostics)
        try:
            all_evidence = variant.evidence()
        except CaseError:
            return model.given([], diagnostics)
        if not diagnostics.recorded and len(self._remembered) < self._most_remembered:
            self._remember(row["findings"], all_evidence[len(variant.kept) :])
        return model.given(all_evidence, diagnostics)

    def _remember(self, findings: list[Json], all_evidence: list[Evidence]) -> None:
        for finding, evidence in zip(findings, all_evidence, strict=True):
            is_all_text = set(map(type, finding.values())) == {str}  # as keys, Python takes 1 and true for the same
            # A name such as "blood (2)" depends on what else is in the row.
            if is_all_text and evidence.id == finding.get("id", finding["node"]):
                self._remembered[tuple(finding.items())] = evidence
                ratios = repeatable_ratios(evidence)
                if ratios and self._names_by_ratios.setdefault(ratios, evidence.id) != evidence.id:
                    self._may_repeat = True

    def _recalled(self, position: int, row: Any) -> ReadRow | None:
        """The row, if it is well formed and each of its findings has been checked in an earlier one."""
        try:
            row_id = row["id"]
            findings = row["findings"]
            added = [self._remembered[tuple(finding.items())] for finding in findings]
        except (AttributeError, LookupError, TypeError):
            return None
        if self._may_repeat and _has_repeat(added):
            return None  # it is read afresh, and so gets its warning
        is_well_formed = len(row) == 2 and type(findings) is list and _is_plain_id(row_id)
        if is_well_formed and _has_distinct_ids(added):
            return ReadRow(row_id, self._model.given(self._model.findings + added, self._diagnostics(position)), row)
        return None

    def _diagnostics(self, position: int) -> Diagnostics:
        def relocate(diagnostic: Diagnostic) -> Diagnostic | None:
            """A row's findings follow the case's in the model, but were written in the row."""
            case_count = len(self._model.findings)
            match diagnostic["pointer"].split("/"):
                case ["", "findings"]:
                    return _into_row(position, diagnostic)
                case ["", "findings", index, *rest] if int(index) >= case_count:
                    pointer = "/".join(["/findings", str(int(index) - case_count), *rest])
                    return _into_row(position, {**diagnostic, "pointer": pointer})
                case ["", "findings", _, "inputs", "roles", *rest] if self._has_families:
                    return _into_row(position, {**diagnostic, "pointer": "/".join(["/roles", *rest])})
            return self._model.diagnostics.relocated(diagnostic)

        return Diagnostics([relocate])


def _has_distinct_ids(all_evidence: list[Evidence]) -> bool:
    return len({evidence.id for evidence in all_evidence}) == len(all_evidence)


def _has_repeat(all_evidence: list[Evidence]) -> bool:
    if len({evidence.variable.id for evidence in all_evidence}) == len(all_evidence):  # no node has two findings
        return False
    all_ratios = [ratios for ratios in map(repeatable_ratios, all_evidence) if ratios]
    return len(set(all_ratios)) < len(all_ratios)


def _into_row(position: int, diagnostic: Diagnostic) -> Diagnostic:
    return {**diagnostic, "pointer": f"/rows/{position}{diagnostic['pointer']}"}


def _is_plain_id(row_id: object) -> bool:
    """Whether it surely passes the schema, and comes back from JSON as it is."""
    if type(row_id) is str:
        return row_id.isprintable()
    return type(row_id) is int and abs(row_id) < _LARGEST_EXACT_INTEGER


def _id_of_faulty(row: object) -> RowId:
    row_id = row.get("id") if isinstance(row, dict) else None
    return row_id if shape.conforms({"id": row_id, "findings": []}, _ROW_SCHEMA) else None
