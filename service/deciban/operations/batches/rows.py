"""Answer rows of findings on one model, many at a time. A faulty row gets its own diagnostics."""

import contextlib
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING

from deciban.analyses.registry import requested
from deciban.basics.collector import collector_paused
from deciban.basics.diagnostics import CaseError, Diagnostic, Diagnostics
from deciban.case.document import Json
from deciban.inference.result import Conclusions
from deciban.inference.uncertain_numbers import has_uncertain_numbers
from deciban.model import Model
from deciban.operations.accounting import account_for
from deciban.operations.answering import analysed, answers_by_row, conclusions_by_row
from deciban.operations.batches.row_reading import ReadRow, RowReader, family_of
from deciban.operations.submission import Submission

if TYPE_CHECKING:
    from deciban.operations.batches.families import Families
    from deciban.operations.batches.filing import Filer, Filing

_MOST_FAMILIES = 128  # that are answered at once, since each holds its whole working

# What the case alone is refused for, and a row's findings may mend.
_UP_TO_THE_ROWS = (
    "too-large",
    "prior-needed",
    "decision-needed",
    "undefined-lr",
    "not-converged",
    "mass-against-density",
    "unknown-finding",
)


class RowAnswerer:
    def __init__(
        self,
        submission: Submission,
        families: "Families | None",
        filing: "Filing | None",
        *,
        with_workings: bool = True,
    ) -> None:
        """Refuses the whole batch for what would be wrong with every row."""
        self.model = families.model() if families else submission.model(rows_follow=True)
        account_for(self.model)
        if not families:  # until it has a family, the case has nothing to try
            _try_without_rows(self.model)
        self._submission = submission
        self._families = families
        self._with_workings = with_workings
        self._reader = RowReader(self.model, has_families=families is not None)
        self._requests = requested(self.model.case.analyses)
        is_integrated = has_uncertain_numbers(self.model) or self.model.traits.states_error
        self._has_slow_rows = families is not None or is_integrated
        self._filer = None
        if filing:
            from deciban.operations.batches.filing import Filer  # it loads the laboratory methods

            self._filer = Filer(filing, submission, families)

    def lines(self, rows: Iterable[object]) -> Iterator[Json]:
        """A line for each row, in order. A row is a mapping, its JSON as bytes, or a `Decoded` with its faults."""
        numbered_rows = enumerate(rows)
        while answered := self._answered(numbered_rows):
            for row, answers in answered:
                line = self._line(row, answers)
                yield _filed(self._filer, row.written, line) if self._filer else line

    def lines_with_last_warnings(self, rows: Iterable[object]) -> Iterator[Json]:
        """Any row may use a file or a parameter, so it is the last line that names those that none has used."""
        lines = self.lines(rows)
        if not self._unused():
            yield from lines
            return
        line = next(lines, None)
        if line is None:
            return
        for following in lines:
            yield line
            line = following
        if warnings := self._unused():
            line["diagnostics"] = line.get("diagnostics", []) + warnings
        yield line

    def _unused(self) -> list[Diagnostic]:
        submission = self._submission
        diagnostics = Diagnostics(submission.diagnostics.relocations)
        submission.warn_of_unused(self.model, diagnostics)
        return [warning for warning in diagnostics.recorded if warning not in submission.diagnostics.recorded]

    @collector_paused()
    def _answered(self, numbered_rows: Iterator[tuple[int, object]]) -> list[tuple[ReadRow, Conclusions | None]]:
        """Each row of the next block with its answers, or with None if it is refused."""
        rows = self._next_block(numbered_rows)
        sound = [row.model for row in rows if not row.model.diagnostics.errors]
        by_model = dict(zip(sound, answers_by_row(sound, self._requests), strict=True)) if sound else {}
        return [(row, by_model.get(row.model)) for row in rows]

    def _next_block(self, numbered_rows: Iterator[tuple[int, object]]) -> list[ReadRow]:
        """The rows to answer together. Slow ones come in blocks of 1, 2, 4 and so on, so that the first lines go early.

        No clock decides it, so the same batch always has the same blocks.
        """
        at_once = min(self.model.most_rows, _MOST_FAMILIES) if self._families else self.model.most_rows
        rows: list[ReadRow] = []
        for position, row in islice(numbered_rows, at_once):
            earlier_rows = position - len(rows)
            rows.append(self._read(position, row))
            is_slow = self._has_slow_rows or self._reader.has_read_laboratory_data
            if is_slow and len(rows) > earlier_rows:
                break
        return rows

    def _line(self, row: ReadRow, answers: Conclusions | None) -> Json:
        """Analyses can be slow, so those of a row wait until the line before it has been given."""
        conclusions = analysed(row.model, self._requests, answers)
        if conclusions and not self._with_workings:
            conclusions.workings.clear()
        line: Json = {"id": row.id} if conclusions is None else {"id": row.id, **conclusions.to_json()}
        if diagnostics := self.model.diagnostics.recorded + row.model.diagnostics.recorded:
            line["diagnostics"] = diagnostics
        return line

    def _read(self, position: int, sent: object) -> ReadRow:
        row = self._reader.read(position, sent)
        diagnostics = row.model.diagnostics
        if diagnostics.errors:
            return row
        if self._families:
            with contextlib.suppress(CaseError):  # it is recorded in the row's diagnostics
                model = self._families.given(row.model, family_of(row.written), is_brief=not self._with_workings)
                return row._replace(model=model)
        elif len(row.written) > 2 or "findings" not in row.written:
            problem = "A row names its family only if the case's kinship finding has relationships and no roles."
            refusal = Diagnostics()
            refusal.error("unsupported", f"/rows/{position}", problem)
            return row._replace(model=row.model.given([], refusal))
        return row


def _filed(filer: "Filer", row: Json, line: Json) -> Json:
    """The line with the name of its files. A row that cannot be filed is refused, so that no gap goes unseen."""
    if "questions" not in line:
        return line
    try:
        name, warnings = filer.file(row)
    except CaseError as error:
        errors = [diagnostic for diagnostic in error.diagnostics if diagnostic["severity"] == "error"]
        return {"id": line["id"], "diagnostics": [*line.get("diagnostics", ()), *errors]}
    if warnings:
        line["diagnostics"] = line.get("diagnostics", []) + warnings
    return line | {"filed": name}


def _try_without_rows(model: Model) -> None:
    """Only an analysis with options can have a fault in them, so the others are not run."""
    with_options = {name: options for name, options in model.case.analyses.items() if options}
    trial = model.given(model.findings, Diagnostics(model.diagnostics.relocations))
    conclusions_by_row([trial], requested(with_options))
    errors = [
        diagnostic
        for diagnostic in trial.diagnostics.recorded
        if diagnostic["severity"] == "error" and diagnostic["code"] not in _UP_TO_THE_ROWS
    ]
    if errors:
        raise CaseError(model.diagnostics.recorded + errors)
