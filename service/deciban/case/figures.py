"""Give each parameter that names a `figure` its value, counts and source, from the laboratory's or the standard's."""

from collections.abc import Iterator
from typing import Literal

from deciban.basics import json_text
from deciban.basics.diagnostics import CaseError, Diagnostics, pointer_to, shown, suggestion
from deciban.basics.records import ABSENT, Absent, Figure, Record, Wording, as_json, from_json
from deciban.case import shape, standard
from deciban.case.attachments import Attachments, laboratory_files
from deciban.case.document import Json

_SCHEMA = f"{shape.CASE}#/$defs/figure"
_FROM_THE_FIGURE = ("value", "counts", "distribution")  # which its source would not vouch for, if the case gave them
_LIBRARIES = {"standard": "the standard's library", "laboratory": "the laboratory's folder"}


class Experiment(Record):
    successes: Figure
    trials: Figure


class LibraryFigure(Record, kw_only=True):
    """It has a value, or counts, or both."""

    library: Literal["standard", "laboratory"]
    label: str
    value: Figure | Absent = ABSENT
    counts: Experiment | Absent = ABSENT
    range: list[Figure] | Absent = ABSENT
    population: str
    citation: str
    applies_to: Wording | Absent = ABSENT
    does_not_apply_to: Wording | Absent = ABSENT
    notes: Wording | Absent = ABSENT
    confirmed: Wording | Absent = ABSENT


def used_figures(files: Attachments) -> dict[str, LibraryFigure]:
    """By name: those that a request has used so far."""
    used: dict[str, LibraryFigure] = files.derived.setdefault(LibraryFigure, {})
    return used


def fill_in_figures(document: object, files: Attachments, diagnostics: Diagnostics) -> None:
    """In place, before the schema has seen the document. Raises `CaseError` if one cannot be had.

    The name then stands only in the source, so a case that is converted needs no library.
    """
    earlier_errors = diagnostics.errors
    for pointer, parameter in _naming_a_figure(document, ""):
        name = parameter["figure"]
        figure = used_figures(files).get(name) or _figure(name, f"{pointer}/figure", diagnostics)
        given = next((field for field in _FROM_THE_FIGURE if field in parameter), None)
        if given:
            message = f"The figure {shown(name)} gives this parameter its numbers, so it can have no {given}."
            advice = "To try another value, use an option or a scenario."
            diagnostics.error("conflicting-fields", f"{pointer}/{given}", f"{message} {advice}")
        elif figure:
            used_figures(files)[name] = figure
            _fill_in(parameter, figure)
    if diagnostics.errors > earlier_errors:
        diagnostics.raise_errors()


def names_a_figure(document: Json) -> bool:
    return any(_naming_a_figure(document, ""))


def _naming_a_figure(part: object, pointer: str) -> Iterator[tuple[str, Json]]:
    """The parameters of a case, a fragment or an instance that do, each with its pointer."""
    if not isinstance(part, dict):
        return
    for key, parameter in _members(part.get("parameters")):
        if isinstance(parameter, dict) and isinstance(parameter.get("figure"), str):
            yield pointer + pointer_to("parameters", key), parameter
    for field in ("fragments", "instances"):
        for key, inner in _members(part.get(field)):
            yield from _naming_a_figure(inner, pointer + pointer_to(field, key))


def _members(container: object) -> Iterator[tuple[str | int, object]]:
    if isinstance(container, dict):
        yield from container.items()
    elif isinstance(container, list):
        yield from enumerate(container)


def _figure(name: str, pointer: str, diagnostics: Diagnostics) -> LibraryFigure | None:
    """The laboratory's comes first, so that a later standard cannot take its place. None after an error."""
    published = standard.documents("figures")
    own = _of_laboratory(name)
    file = _file_of(name)
    if own is None and name in published:
        if file in laboratory_files():  # it was meant to take the standard's place
            message = f"The laboratory's {shown(file)} is not a figure in valid JSON. Mend it, or remove it."
            diagnostics.error("unknown-figure", pointer, message)
            return None
        return from_json(published[name] | {"library": "standard"}, LibraryFigure)
    if own is None:
        place = f"The laboratory's own belongs in its folder, as valid JSON in {shown(file)}."
        message = f"There is no figure {shown(name)}. {suggestion(name, published)} {place}"
        diagnostics.error("unknown-figure", pointer, message)
        return None
    faults = list(shape.faults(own, _SCHEMA))
    for fault in faults:
        message = f"In the laboratory's figure {shown(name)}, at {fault['pointer'] or 'the top'}: {fault['message']}"
        diagnostics.error(fault["code"], pointer, message)
    return None if faults else from_json(own | {"library": "laboratory"}, LibraryFigure)


def _file_of(name: str) -> str:
    return f"{name.removesuffix('.json')}.json"


def _of_laboratory(name: str) -> Json | None:
    """A file that is not plainly a figure may hold people's profiles, and so looks like one that is not there."""
    path = laboratory_files().get(_file_of(name))
    if path is None:
        return None
    try:
        decoded = json_text.decode(path.read_bytes(), Diagnostics())
    except CaseError:
        return None
    document = decoded.document
    if decoded.faults or not isinstance(document, dict) or document.keys().isdisjoint({"citation", "counts", "value"}):
        return None
    return document


def _fill_in(parameter: Json, figure: LibraryFigure) -> None:
    """The parameter's own range stands, and its own source is added to the figure's."""
    name = parameter.pop("figure")
    if figure.counts is not ABSENT:
        parameter["counts"] = as_json(figure.counts)
        parameter["value"] = figure.counts.successes / figure.counts.trials
    if figure.value is not ABSENT:
        parameter["value"] = figure.value
    own_source = parameter.get("source", ABSENT)
    texts = {
        f"The figure {name}, from {_LIBRARIES[figure.library]}": figure.label,
        "Published or recorded in": figure.citation,
        "Measured on": figure.population,
        "Applies to": figure.applies_to,
        "Does not apply to": figure.does_not_apply_to,
        "Notes": figure.notes,
        "The case adds": own_source,
    }
    lines = [f"{heading}: {text}" for heading, text in texts.items() if text is not ABSENT]
    if "range" in parameter:
        lines.append("The range is the case's own.")
    elif figure.range is not ABSENT:
        parameter["range"] = list(figure.range)
    if isinstance(own_source, str | Absent):  # anything else is left for the schema to refuse
        parameter["source"] = "\n".join(lines)
