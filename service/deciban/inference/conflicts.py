"""Name a smallest set of findings that cannot all be true."""

import math
from functools import reduce
from itertools import combinations, islice
from typing import NamedTuple

from deciban.basics.diagnostics import listed, shown
from deciban.language.intervals import Interval
from deciban.model.model import Model
from deciban.model.parts import Evidence, IntervalEvidence

# In multiplications, or their equal.
MOST_WORK = 2e8  # spent on proving that no smaller set exists
WORK_PER_VARIABLE = 10  # of preparing one row of a query
WORK_PER_ROW = 2000


class _Conflict(NamedTuple):
    findings: list[Evidence]  # impossible together, and possible if any one is left out
    is_smallest: bool  # whether that has been proved


def report_impossible(model: Model) -> None:
    """Record the error for a model whose findings have probability zero."""
    conflict = _smallest_conflict(model)
    names = [evidence.id for evidence in conflict.findings]
    if len(names) == 1:
        problem = f"The finding {listed(names)} cannot be true in this model. Check it"
    else:
        problem = f"The findings {listed(names, 50)} cannot all be true in this model. Check them"
    message = f"{problem}, and the zeros in the tables that lead to them."
    if _are_at_odds_on_one_node(conflict.findings):
        message = (
            f"The findings {listed(names, 50)} cannot all be true, since they say different things of the one node "
            f"{shown(conflict.findings[0].variable.id)}. A new finding does not replace one that the case or the "
            "model file already has: leave that one out, as with the option without."
        )
    if not conflict.is_smallest:
        message += " None can be left out of this set, but a smaller one may exist elsewhere."
    model.diagnostics.error("impossible-findings", "/findings", message, findings=names)


def _are_at_odds_on_one_node(findings: list[Evidence]) -> bool:
    """Whether they contradict each other whatever the tables hold."""
    if len(findings) < 2 or len({evidence.variable for evidence in findings}) > 1:
        return False
    if intervals := [evidence.interval for evidence in findings if isinstance(evidence, IntervalEvidence)]:
        return reduce(Interval.within, intervals).is_empty()
    by_state = zip(*(evidence.log_likelihood for evidence in findings), strict=True)
    return all(-math.inf in logs for logs in by_state)


def _smallest_conflict(model: Model) -> _Conflict:
    """Find one conflict quickly, and then try every smaller set of findings for as long as that is affordable."""
    work_of_inference = model.propagate(model.query([model.findings])).cost.work
    work_of_trial = work_of_inference + WORK_PER_VARIABLE * len(model.network.sizes) + WORK_PER_ROW
    trials_left = MOST_WORK / work_of_trial
    irreducible = _irreducible(model, [], model.findings)
    for size in range(1, len(irreducible)):
        trials_left -= math.comb(len(model.findings), size)
        if trials_left < 0:
            return _Conflict(irreducible, is_smallest=False)
        subsets = combinations(model.findings, size)
        while rows := list(islice(subsets, model.most_rows)):
            log_evidence = model.propagate(model.query(rows)).log_evidence
            if log_evidence.min() == -math.inf:
                return _Conflict(list(rows[log_evidence.argmin()]), is_smallest=True)
    return _Conflict(irreducible, is_smallest=True)


def _irreducible(model: Model, given: list[Evidence], suspects: list[Evidence]) -> list[Evidence]:
    """The suspects that are needed, with `given`, for a contradiction: QuickXplain (Junker 2004)."""
    if given and model.propagate(model.query([given])).log_evidence[0] == -math.inf:
        return []
    if len(suspects) == 1:
        return suspects
    middle = len(suspects) // 2
    first_half = suspects[:middle]
    second_half = suspects[middle:]
    needed_of_second = _irreducible(model, given + first_half, second_half)
    needed_of_first = _irreducible(model, given + needed_of_second, first_half)
    return needed_of_first + needed_of_second
