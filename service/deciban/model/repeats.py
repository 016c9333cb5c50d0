"""Notice a likelihood that was entered twice, and so would be multiplied by itself."""

import math
from collections.abc import Hashable, Sequence

from deciban.basics.diagnostics import Diagnostics, shown
from deciban.case.finding_names import is_default_name
from deciban.model.parts import Evidence, IntervalEvidence, LabEvidence

_RESOLUTION = 1e-9  # of a natural logarithm, so that an lr of 1000 is the same as a log10_lr of 3


class Repeats:
    """Two equal likelihoods on one node are told apart by an id of the author's own, or by their labels."""

    def __init__(self, earlier: Sequence[Evidence], diagnostics: Diagnostics) -> None:
        """`earlier` are the case's own findings, if those to come are a row's or a scenario's."""
        self._diagnostics = diagnostics
        # By their ratios and their labels.
        self._seen: dict[tuple[Hashable, str | None], Evidence] = {
            (_ratios(evidence), None): evidence for evidence in earlier
        }

    def check(self, evidence: Evidence, label: str | None, pointer: str) -> None:
        """Warn if it repeats one that was seen before."""
        ratios = repeatable_ratios(evidence)
        if ratios is None:
            return
        first = self._seen.setdefault((ratios, label), evidence)
        if first is not evidence:
            self._diagnostics.warning(
                "repeated-finding",
                pointer,
                f"The findings {shown(first.id)} and {shown(evidence.id)} give the same likelihood to the same node, "
                "and both were counted. If they are one observation, remove one. If they are two, give each its own "
                "id or label.",
                findings=[first.id, evidence.id],
            )


def repeatable_ratios(evidence: Evidence) -> Hashable:
    """What it shares with any finding that it could be said to repeat, or None if there can be no such finding."""
    return _ratios(evidence) if is_default_name(evidence.id, evidence.variable.id) else None


def _ratios(evidence: Evidence) -> Hashable:
    """The node and the ratios of its likelihood, or None if counting it twice would change nothing."""
    if isinstance(evidence, IntervalEvidence | LabEvidence):  # laboratory findings are compared by their data
        return None
    highest = max(evidence.log_likelihood)
    if {highest, -math.inf}.issuperset(evidence.log_likelihood):  # it only rules states out, as most findings do
        return None
    steps = [round((log - highest) / _RESOLUTION) if log > -math.inf else None for log in evidence.log_likelihood]
    return (evidence.variable, *steps) if any(steps) else None
