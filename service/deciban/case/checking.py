"""From a decoded document to a case of the right shape, or as much of one as can be saved.

Faults of meaning are found later, on a case that fits its types. So that the author still hears of
them with the faults of shape, each faulty part is set aside and the rest goes on.
"""

import re
from typing import cast

from deciban.basics.diagnostics import Diagnostic, Diagnostics, Relocation, shown, within
from deciban.basics.json_text import Decoded
from deciban.case import shape
from deciban.case.document import SCHEMA_VERSION, SCHEMA_VERSIONS, Json, is_a_result

_ITEM_SCHEMAS = {  # the lists from which single items can be set aside
    "parameters": f"{shape.CASE}#/$defs/valued_parameter",
    "nodes": f"{shape.CASE}#/$defs/node",
    "questions": f"{shape.CASE}#/$defs/question",
    "findings": f"{shape.CASE}#/$defs/finding",
}
_STRUCTURE = ("nodes", "network", "parameters", "fragments", "instances", "data")  # others refer to what these define
_IDENTITY = ("id", "type", "states", "parents", "values", "intervals")  # a node cannot stand without these
_WHOLE_ITEM = ""  # among the faulty fields of an item

_FaultyFields = dict[int, set[str]]  # for each faulty item of a list, by its position


def checked(decoded: Decoded, diagnostics: Diagnostics) -> Json:
    """A document that passes the schema: this one, or its sound parts after an error for each fault.

    Raises `CaseError` only if nothing more could usefully be checked.
    """
    document = decoded.document
    if not decoded.faults and shape.conforms(document):
        return cast(Json, document)
    if is_a_result(document):
        message = "This is a result, and not a case. Give the case that it came from. To check a result, use verify."
        raise diagnostics.refusal("missing-field", "", message)
    _check_version(document, diagnostics)
    faults = report(decoded, shape.CASE, diagnostics)
    if isinstance(document, dict):
        saved = _salvaged(document, faults, diagnostics)
        if shape.conforms(saved):
            return saved
    diagnostics.raise_errors()
    raise AssertionError("a faulty document was not refused")


def report(decoded: Decoded, schema: str, diagnostics: Diagnostics) -> list[Diagnostic]:
    """Record and return a document's faults, leaving out those that only echo a fault of its bytes."""
    faults = list(decoded.faults)
    unreadable = {fault["pointer"] for fault in faults}
    for fault in faults:
        diagnostics.add(fault)
    for fault in shape.faults(decoded.document, schema):
        if fault["pointer"] not in unreadable:
            faults.append(fault)
            diagnostics.add(fault)
    return faults


def _check_version(document: object, diagnostics: Diagnostics) -> None:
    version = document.get("schema_version") if isinstance(document, dict) else None
    if isinstance(version, str) and re.fullmatch(r"\d+\.\d+", version) and version not in SCHEMA_VERSIONS:
        raise diagnostics.refusal(
            "unsupported-version",
            "/schema_version",
            f"The case is written in version {shown(version)} of the standard, and this software reads "
            f"versions {SCHEMA_VERSIONS[0]} to {SCHEMA_VERSION}. Use a release that reads that version.",
        )


def _salvaged(document: Json, faults: list[Diagnostic], diagnostics: Diagnostics) -> Json:
    """The document without its faulty parts. Later diagnostics point into the original, and do not echo these."""
    saved = {**document, "schema_version": SCHEMA_VERSION}

    # A fault within one of the lists costs at most its item. Any other costs a whole field, if the case can spare it.
    faulty_lists: dict[str, _FaultyFields] = {}
    for fault in faults:
        match _steps(fault["pointer"]):
            case [name, index, *within_item] if name in _ITEM_SCHEMAS and isinstance(document[name], list):
                faulty_field = within_item[0] if within_item else _WHOLE_ITEM
                faulty_lists.setdefault(name, {}).setdefault(int(index), set()).add(faulty_field)
            case [name, *_] if name not in _STRUCTURE and name != "schema_version":
                saved.pop(name, None)

    diagnostics.relocations.append(_without_echoes(faulty_lists))
    lost_names = set()
    for name, faulty_fields in faulty_lists.items():
        saved[name] = []
        kept_positions: list[int] = []
        for position, item in enumerate(document[name]):
            rest = _sound_part(item, faulty_fields.get(position, set()), name)
            if rest is not None:
                saved[name].append(rest)
                kept_positions.append(position)
            elif name in _STRUCTURE and isinstance(item, dict):
                lost_names.add(str(item.get("id")))
        diagnostics.renumber(name, kept_positions.__getitem__)
    diagnostics.excused = lost_names
    return saved


def _steps(pointer: str) -> list[str]:
    return [step.replace("~1", "/").replace("~0", "~") for step in pointer.split("/")[1:]]


def _sound_part(item: Json, faulty_fields: set[str], list_name: str) -> Json | None:
    """An item of a list without its faulty fields, or None if it cannot stand without them."""
    if _WHOLE_ITEM in faulty_fields or (list_name == "nodes" and faulty_fields.intersection(_IDENTITY)):
        return None
    if not faulty_fields:
        return item
    rest = {field: value for field, value in item.items() if field not in faulty_fields}
    return rest if shape.conforms(rest, _ITEM_SCHEMAS[list_name]) else None


def _without_echoes(faulty_lists: dict[str, _FaultyFields]) -> Relocation:
    """A table may seem to be missing only because it was misspelt, or because the question that excused it was."""
    faulty_nodes = [f"/nodes/{position}" for position in faulty_lists.get("nodes", ())]

    def drop_echo(diagnostic: Diagnostic) -> Diagnostic | None:
        if diagnostic["code"] != "missing-table":
            return diagnostic
        is_echo = "questions" in faulty_lists or any(within(diagnostic["pointer"], node) for node in faulty_nodes)
        return None if is_echo else diagnostic

    return drop_echo
