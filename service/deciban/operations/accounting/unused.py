"""Name the files, settings and data sets that were sent and change no answer."""

from deciban.basics.diagnostics import Diagnostics, listed, pointer_to
from deciban.case.document import Json
from deciban.case.provenance import ChangedParameter
from deciban.model import Model
from deciban.model.scenarios import read_scenarios


def warn_of_unused_files(names: list[str], diagnostics: Diagnostics) -> None:
    if names:
        advice = "Name each where it belongs, or check which file was taken as the main one."
        diagnostics.warning("unused-file", "", f"No use was made of {listed(names)}. {advice}")


def warn_of_idle_settings(model: Model, diagnostics: Diagnostics) -> None:
    """Name the parameters that options set, and that nothing has used so far."""
    read_scenarios(model.given(model.findings, Diagnostics()))  # their findings may use some; their faults come later
    changed = [figure.parameter for figure in model.case.changed_figures if isinstance(figure, ChangedParameter)]
    idle = [name for name in dict.fromkeys(changed) if name not in model.scope.parameters.used]
    if idle:
        message = f"An option sets {listed(idle)}, which nothing uses, so it changes no answer."
        diagnostics.warning("unused-parameter", "/parameters", message)


def note_unused_data(document: Json, diagnostics: Diagnostics) -> None:
    """Name the data sets that no finding refers to, in the case or in a scenario.

    Only a method knows which of its inputs are names, so any text in a finding counts as a reference.
    """
    if not document.get("data"):
        return
    settings = [data_set.get("settings") for data_set in document["data"].values()]
    named = _texts([document.get("findings"), document.get("scenarios"), document.get("analyses"), settings])
    unused = [name for name in document["data"] if name not in named]
    if unused:
        message = f"No finding uses the data of {listed(unused)}. Name it where it belongs, or remove it."
        diagnostics.note("unused-data", pointer_to("data", unused[0]), message)


def _texts(value: object) -> set[str]:
    """The values that are text, at any depth."""
    texts = set()
    waiting = [value]
    while waiting:
        member = waiting.pop()
        if isinstance(member, str):
            texts.add(member)
        elif isinstance(member, list):
            waiting += member
        elif isinstance(member, dict):
            waiting += member.values()
    return texts
