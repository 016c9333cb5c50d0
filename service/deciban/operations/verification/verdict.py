"""Whether a filed result follows from its case, and came from those very bytes (verification.schema.json)."""

import hashlib
import re
from collections.abc import Mapping

from deciban.basics.collector import collector_paused
from deciban.basics.diagnostics import CaseError, Diagnostic, Diagnostics
from deciban.basics.json_text import UNREADABLE, Decoded, decode
from deciban.basics.records import Record, as_json
from deciban.case.attachments import Files
from deciban.case.checking import report
from deciban.case.document import Json, has_network
from deciban.inference.result import Software
from deciban.operations.evaluation import SOFTWARE, result_of
from deciban.operations.submission import Source, bytes_of, open_case
from deciban.operations.verification.differences import Difference, differences, is_of_earlier_standard
from deciban.operations.verification.extracts import beside_extract, is_extract_of
from deciban.operations.verification.releases import Change, changes_behind

SCHEMA = "verification.schema.json"
MOST_DIFFERENCES = 200

_REPORT = re.compile(rb"%PDF-|<!doctype html", re.IGNORECASE)


class SoftwareCompared(Record):
    filed: Json | None
    current: Software
    same: bool


class Verdict(Record):
    follows: bool  # no difference matters
    hash_matches: bool | None  # None if the case came as an object, and so its first bytes are unknown
    additions: Json  # the options that the result records, which were applied again
    software: SoftwareCompared
    difference_count: int
    differences: list[Difference]  # those that matter first
    changes: list[Change]  # that could explain why a result of an earlier standard does not follow
    diagnostics: list[Diagnostic]


def verify(case: Source, result: Source, *, files: Files | None = None) -> Json:
    """The verdict. Raises `CaseError` only if one of the two cannot be read."""
    verdict: Json = as_json(_verdict(case, read_result(result), files))
    return verdict


def verify_pair(document: Source, *, files: Files | None = None) -> Json:
    """As `verify`, for one object with the fields `case` and `result`."""
    diagnostics = Diagnostics()
    pair = _checked(decode(bytes_of(document, diagnostics), diagnostics), SCHEMA, diagnostics)
    verdict: Json = as_json(_verdict(pair["case"], pair["result"], files))
    return verdict


def read_result(result: Source) -> Json:
    """A filed result, which may be of any version. Only what is needed to repeat it is checked."""
    diagnostics = Diagnostics()
    data = bytes_of(result, diagnostics)
    if _REPORT.match(data):
        message = (
            "This is a report, which cannot be verified. Give the JSON result, or write the report again and compare."
        )
        raise diagnostics.refusal("bad-json", "", message)
    decoded = decode(data, diagnostics)
    if _is_a_case(decoded.document):
        raise diagnostics.refusal("missing-field", "", "This is a case, and not a result. Give the case first.")
    return _checked(decoded, f"{SCHEMA}#/$defs/filed_result", diagnostics)


def _is_a_case(document: object) -> bool:
    return isinstance(document, dict) and "case" not in document and ("nodes" in document or has_network(document))


def _checked(decoded: Decoded, schema: str, diagnostics: Diagnostics) -> Json:
    report(decoded, schema, diagnostics)
    diagnostics.raise_errors()
    return dict(decoded.document)


@collector_paused()
def _verdict(case: Source, filed: Json, files: Files | None) -> Verdict:
    additions = filed["case"].get("additions", {})
    has_digest = _has_digest(case, filed["case"].get("sha256"))
    is_extract = not has_digest and is_extract_of(bytes_of(case, Diagnostics()), filed)
    try:
        submission = open_case(case, files, {} if is_extract else additions)
        result = result_of(submission, submission.model())
    except CaseError as error:
        if any(diagnostic["code"] in UNREADABLE for diagnostic in error.diagnostics):
            raise
        diagnostics = error.diagnostics
        has_same_files = True  # for all that is known: it is the result that says which were read
        ranked = [Difference(pointer="/questions", filed=filed["questions"], matters=True)]
    else:
        diagnostics = result.diagnostics
        has_same_files = filed["case"].get("files") == (result.case.files or None)
        found = differences(filed, result)
        if is_extract:
            found = beside_extract(found, filed, result)
        ranked = sorted(found, key=lambda difference: not difference.matters)

    follows = not any(difference.matters for difference in ranked)
    changes = []
    if not follows and is_of_earlier_standard(filed):
        pointers = [difference.pointer for difference in ranked if difference.matters]
        changes = changes_behind({diagnostic["code"] for diagnostic in diagnostics}, pointers)
    filed_software = filed.get("software")
    return Verdict(
        follows=follows,
        hash_matches=has_same_files and has_digest,
        additions=additions,
        software=SoftwareCompared(filed_software, SOFTWARE, same=filed_software == as_json(SOFTWARE)),
        difference_count=len(ranked),
        differences=ranked[:MOST_DIFFERENCES],
        changes=changes,
        diagnostics=diagnostics,
    )


def _has_digest(case: Source, sha256: object) -> bool | None:
    """None if the case is an object whose compact form does not have it: the bytes of its file still may."""
    if hashlib.sha256(bytes_of(case, Diagnostics())).hexdigest() == sha256:
        return True
    return None if isinstance(case, Mapping) else False
