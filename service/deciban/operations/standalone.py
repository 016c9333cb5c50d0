"""One file that holds a case with just the data that it used, and so can be filed or disclosed by itself."""

import dataclasses
import math
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from deciban.basics import json_text
from deciban.basics.diagnostics import CaseError, Diagnostic, shown
from deciban.basics.records import ABSENT
from deciban.case.document import SCHEMA_VERSION, Json
from deciban.case.provenance import AuthorKind, ChangedFigure, ChangedParameter
from deciban.methods.extracts import Extract, Extracts
from deciban.methods.files.unused import Code
from deciban.methods.working import Origin
from deciban.operations.evaluation import evaluate, result_of
from deciban.operations.submission import Submission

EXTRACTED_FROM = "extracted_from"  # among Deciban's extensions: the SHA-256 of the case that it was made from
OF_THE_FILE = ("not-written", "whole-database")  # the warnings that making one can give
_TOLERANCE = 1e-9
_LEFT_OUT_OF_A_FILE = (Code.UNREAD_DATA, Code.CELLS_LEFT_OUT)


class Standalone(NamedTuple):
    document: Json
    content: bytes  # as a person would want to read it
    result: Json  # of those very bytes


def standalone(submission: Submission, *, is_of_a_row: bool = False) -> Standalone:
    """Raises `CaseError` if the case is refused, or if the one file would not give the same answer."""
    document = dict(submission.flat_document)
    _leave_out_comparison(document, submission)
    # The bytes of a row's case would be those of the whole batch, which need not be hashed for each.
    original = dataclasses.replace(submission, content=document, data=b"" if is_of_a_row else submission.data)
    extracts = submission.files.derived[Extracts] = Extracts()
    try:
        expected = result_of(original, original.model(rows_follow=is_of_a_row)).to_json()
    finally:
        del submission.files.derived[Extracts]

    document = _with_extracts(document, extracts, submission.diagnostics.recorded)
    if isinstance(database := document.get("analyses", {}).get("search", {}).get("among"), str):
        problem = f"The file holds every profile of {shown(database)}, since the search used them all."
        advice = "To disclose one person's result alone, put that person in the finding and leave the search out."
        submission.diagnostics.warning("whole-database", "/analyses/search/among", f"{problem} {advice}")
    document = _with_changes_told(document, submission.changed_figures)
    if history := _history_of_network(submission, expected["case"]):
        earlier = document.get("assumptions", [])
        document["assumptions"] = [earlier, *history] if isinstance(earlier, str) else [*earlier, *history]
    document["schema_version"] = SCHEMA_VERSION
    if not is_of_a_row:
        extensions = document.get("extensions", {})
        document["extensions"] = extensions | {"deciban": {EXTRACTED_FROM: expected["case"]["sha256"]}}

    content = json_text.laid_out(document) + b"\n"
    try:
        result = evaluate(content)
    except CaseError as error:
        problem = f"This case cannot be written as one file, which would be refused: {error}"
        raise submission.diagnostics.refusal("unsupported", "", problem) from None
    if not _agree(expected["questions"], result["questions"]):
        problem = "This case cannot be written as one file, which would give another answer."
        raise submission.diagnostics.refusal("unsupported", "", problem)
    return Standalone(document, content, result)


def _leave_out_comparison(document: Json, submission: Submission) -> None:
    analyses = dict(document.get("analyses", {}))
    if comparison := analyses.pop("comparison", None):
        document["analyses"] = analyses
        message = f"One file holds one model, so the comparison with {shown(comparison['with'])} was left out."
        submission.diagnostics.warning("not-written", "/analyses/comparison", message)


def _history_of_network(submission: Submission, identity: Json) -> list[str]:
    """The model's file can no longer speak for itself in a report. `identity` is the `case` of its result."""
    warnings = [found for found in submission.diagnostics.recorded if found["severity"] == "warning"]
    if name := submission.network:
        source = f"{shown(name)}, whose SHA-256 is {identity['files'][name]}"
        warnings = [warning for warning in warnings if warning["pointer"] == "/network"]
    elif submission.format != "case" and submission.data:
        source = f"a file whose SHA-256 is {identity['sha256']}"
        warnings = [warning for warning in warnings if "line" in warning and "file" not in warning]
    else:
        return []
    return [f"The network was copied from {source}.", *(f"When it was read: {found['message']}" for found in warnings)]


def _agree(expected: list[Json], answers: list[Json]) -> bool:
    for theirs, ours in zip(expected, answers, strict=True):
        for field in ("log10_lr", "posterior"):
            first = theirs.get(field)
            second = ours.get(field)
            if isinstance(first, float) and isinstance(second, float):
                if not math.isclose(first, second, abs_tol=_TOLERANCE):
                    return False
            elif first != second:
                return False
    return True


def _with_extracts(document: Json, extracts: Extracts, diagnostics: Sequence[Diagnostic]) -> Json:
    """The case's data become the parts that were used, and its findings name those."""
    data_sets: dict[str, Json] = {}
    names: dict[Hashable, str] = {}
    changed_inputs: dict[int, Json] = {}  # by the identity of the inputs as they were written
    for rewriting in extracts.rewritings:
        inputs = changed_inputs.setdefault(id(rewriting.inputs), dict(rewriting.inputs))
        inputs[rewriting.name] = rewriting.value
    for part in extracts.parts:
        old_name = str(part.use.name)
        key = (old_name, next(iter(part.data_set)), part.variant)
        if key not in names:
            # One file can give several data sets, as a table of two populations does.
            names[key] = f"{old_name} ({len(data_sets) + 1})" if old_name in data_sets else old_name
            data_sets[names[key]] = _source_of(part, diagnostics)
        name = names[key]
        _merge(data_sets[name], part.data_set)
        if name != old_name:
            inputs = changed_inputs.setdefault(id(part.inputs), dict(part.inputs))
            inputs[part.use.input] = _renamed(inputs.get(part.use.input, old_name), old_name, name)

    def with_new_inputs(holder: Json) -> Json:
        findings = [
            finding | {"inputs": changed_inputs[id(finding["inputs"])]}
            if id(finding.get("inputs")) in changed_inputs
            else finding
            for finding in holder.get("findings", ())
        ]
        return holder | {"findings": findings} if findings else dict(holder)

    document = with_new_inputs(document)
    if "scenarios" in document:
        document["scenarios"] = [with_new_inputs(scenario) for scenario in document["scenarios"]]
    document.pop("data", None)
    return document | {"data": data_sets} if data_sets else document


def _source_of(part: Extract, diagnostics: Sequence[Diagnostic]) -> Json:
    """A data set that so far says only where it comes from. A warning's own words may name other people."""
    use = part.use
    sentences = [] if use.source is ABSENT else [use.source]
    if use.origin is not Origin.CASE:
        sentences.append(f"From the file {shown(use.name)}, whose SHA-256 is {use.sha256}.")
        for diagnostic in diagnostics:
            is_of_file = diagnostic.get("file") == use.name or shown(use.name) in diagnostic["message"]
            if is_of_file and diagnostic["severity"] == "warning" and diagnostic["code"] in _LEFT_OUT_OF_A_FILE:
                sentences.append(f"Parts of that file were left out, with the warning {diagnostic['code']}.")
    return {"source": "\n".join(dict.fromkeys(sentences))} if sentences else {}


def _merge(data_set: Json, part: Json) -> None:
    """Profiles come one at a time. Anything else comes whole."""
    for field, content in part.items():
        if field in ("profiles", "partial"):
            data_set.setdefault(field, {}).update(content)
        else:
            data_set.setdefault(field, content)


def _renamed(given: Any, old_name: str, name: str) -> Any:
    """An input that names data: by itself, as the `data` of a sample, or within a list or an object of those."""
    if isinstance(given, list):
        return [_renamed(item, old_name, name) for item in given]
    if isinstance(given, dict):
        return {key: member if key == "sample" else _renamed(member, old_name, name) for key, member in given.items()}
    return name if given == old_name else given


def _with_changes_told(document: Json, changed_figures: Sequence[ChangedFigure]) -> Json:
    """The file holds only the new figures, so each source must say that it does not vouch for them."""
    remarks: dict[tuple[str, str], list[str]] = {}
    for change in changed_figures:
        if change.was is None or change.was == change.value:
            continue
        by_whom = f"the option {change.author.name}" if change.author.kind is AuthorKind.OPTION else "this case"
        place = ("parameters", change.parameter) if isinstance(change, ChangedParameter) else ("nodes", change.node)
        remark = f"The earlier figure {change.was:g} was changed to {change.value:g} by {by_whom}."
        remarks.setdefault(place, []).append(remark)

    def told(field: str, item: Json) -> Json:
        if (field, item["id"]) not in remarks:
            return item
        earlier = [item["source"]] if "source" in item else []
        return item | {"source": "\n".join([*earlier, *remarks[field, item["id"]]])}

    return document | {field: [told(field, item) for item in document[field]] for field, _ in remarks}
