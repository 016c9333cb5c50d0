"""File each line of a batch: a case that stands alone, its result, and on request its report."""

import dataclasses
import re
from collections.abc import Callable
from typing import NamedTuple

from deciban.basics import json_text
from deciban.basics.collector import collector_paused
from deciban.basics.diagnostics import Diagnostic, Diagnostics
from deciban.case.document import Json
from deciban.operations import choices
from deciban.operations.batches.families import Families
from deciban.operations.batches.roles import TABLE_INPUTS
from deciban.operations.batches.row_reading import family_of
from deciban.operations.standalone import OF_THE_FILE, standalone
from deciban.operations.submission import Submission

_UNSAFE = re.compile(r"[^\w-]+")
_DEVICE = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.IGNORECASE)  # no file on Windows can have such a name
_LONGEST_NAME = 50  # characters, of up to four bytes each


class Filing(NamedTuple):
    """What is wanted for each row, and where it goes."""

    save: Callable[[str, bytes], object]  # takes a file's name and its content
    kind: str  # one of `choices.FILING`
    audience: str = choices.AUDIENCE.default


class Filer:
    def __init__(self, filing: Filing, submission: Submission, families: Families | None) -> None:
        choices.FILING._replace(values=choices.FILING.values[1:]).check(filing.kind)  # all but none
        choices.AUDIENCE.check(filing.audience)
        self._filing = filing
        self._submission = submission
        self._families = families
        self._uses: dict[str, int] = {}  # of each name, in lower case

    @collector_paused()
    def file(self, row: Json) -> tuple[str, list[Diagnostic]]:
        """Save the files of a row that was answered. Raises `CaseError`.

        Gives the name that they share, and any warnings about what its standalone case holds or lacks.
        """
        submission = dataclasses.replace(self._submission, content=self._case_of(row), diagnostics=Diagnostics())
        alone = standalone(submission, is_of_a_row=True)
        files = {"case.json": alone.content, "result.json": json_text.indented(alone.result) + b"\n"}
        kind = self._filing.kind
        if kind in choices.FORMAT.values:
            from deciban.operations.reporting import report  # it is slow to load

            files[kind] = report(alone.content, format=kind, audience=self._filing.audience)
        name = self._name_for(row)
        for ending, content in files.items():
            self._filing.save(f"{name}.{ending}", content)
        return name, [remark for remark in submission.diagnostics.recorded if remark["code"] in OF_THE_FILE]

    def _case_of(self, row: Json) -> Json:
        name = str(row["id"])
        document = self._families.document(family_of(row), name) if self._families else self._submission.flat_document
        findings = [*document.get("findings", ()), *row.get("findings", ())]
        return document | {"id": name, "findings": findings}

    def _name_for(self, row: Json) -> str:
        """One that is safe in any folder, and that no earlier row has, whatever its letter case."""
        parts = [str(row["id"]), *(row[name] for name in TABLE_INPUTS if row.get(name))]
        name = _UNSAFE.sub("_", "-".join(parts))[:_LONGEST_NAME].strip("_-") or "row"
        if _DEVICE.fullmatch(name):
            name += "_"
        uses = self._uses[name.casefold()] = self._uses.get(name.casefold(), 0) + 1
        return name if uses == 1 else f"{name}~{uses}"
