"""Weigh one question under other findings or other numbers than the case's.

The case's own ratio may be free of a missing prior while another one is not. So every query is repeated
under trial priors, as in `dependence`, and the arrays here have a first axis of trials, mostly of length one.
"""

import math
from collections.abc import Iterable, Sequence
from itertools import islice

import numpy as np

from deciban.basics.arrays import Floats
from deciban.basics.diagnostics import shown
from deciban.basics.limits import limits, past
from deciban.engine import Overrides
from deciban.inference.dependence import TrialPriors
from deciban.inference.masses import NEUTRAL, Masses, log_odds
from deciban.inference.structure import pinned
from deciban.model.model import QUERY_CELLS, Model
from deciban.model.parts import BOTH, NEITHER, Evidence, Question, Values, Variable
from deciban.model.query import Query

WORK_PER_STATE = 40  # about the multiplications that handling one state of the network in a row is worth


class LikelihoodRatio(TrialPriors):
    """One question's ratio, as a function of the findings and the numbers, for the analysis of the name given.

    An undefined figure, or a probability that needs a missing prior, is NaN.
    """

    def __init__(self, model: Model, question: Question, analysis: str) -> None:
        fixed_by_question = pinned(question)  # the priors of these cancel from the ratio
        roots = [root for root in model.unweighted if root.index not in fixed_by_question]
        super().__init__(model, roots, f"The analysis {shown(analysis)}")
        self.question = question
        self.pointer = f"/analyses/{analysis}"
        self.noise = NEUTRAL  # log ratios that are this close cannot be told apart by the queries so far
        self.has_prior = len(roots) == len(model.unweighted)  # false if the question is about a root that has none
        self.background = [evidence for evidence in model.findings if evidence.background]
        self.foreground = [evidence for evidence in model.findings if not evidence.background]

    def masses(self, query: Query) -> Floats:
        """log P(outcome, findings) by trial, row and outcome."""
        by_trial = []
        for log_prior in self.log_priors:
            rows = query.plus(log_prior) if self.moved_roots else query
            propagation = self.model.propagate(rows, beliefs=[self.question.variable])
            self.note_errors(propagation.errors)
            by_trial.append(self.question.log_masses(propagation.log_beliefs))
        return np.stack(by_trial)

    def note_errors(self, errors: Floats) -> None:
        """Raise `noise` to cover these errors of log probabilities, four of which make a ratio."""
        if self.model.traits.states_error:
            self.noise = max(self.noise, 4 * float(errors.max(initial=0.0)))

    def given(self, rows: Iterable[Sequence[Evidence]]) -> Masses:
        """A row for each set of findings, on top of the background. `before` has one row, which they share."""
        remaining = iter(rows)
        blocks = []
        while block := [[*self.background, *row] for row in islice(remaining, self.model.most_rows)]:
            blocks.append(self.masses(self.model.query(block)))
        before = self.masses(self.model.query([self.background]))
        after = np.concatenate(blocks, axis=1) if blocks else before[:, :0]
        return Masses(after, before)

    def at(self, values: Values, findings: Sequence[Evidence] | None = None, cells: Overrides | None = None) -> Masses:
        """The case's findings, or these, under rows of parameter values, of other table cells, or of both.

        With neither, there is one row, at the case's own numbers.
        """
        after, before = self.queries_at(values, findings, cells)
        return Masses(self.masses(after), self.masses(before))

    def queries_at(
        self, values: Values, findings: Sequence[Evidence] | None = None, cells: Overrides | None = None
    ) -> tuple[Query, Query]:
        """Those that `at` weighs: with all the findings, and with the background alone."""
        model = self.model
        if findings is None:
            findings = model.findings
        background = [evidence for evidence in findings if evidence.background]
        if values:
            after = model.query_at(findings, values).with_cells(cells)
        else:
            row_count = len(cells.values) if cells else 1
            after = model.query([findings]).repeated(row_count).with_cells(cells)
        if values and any(evidence.formula for evidence in background):
            before = model.query_at(background, values)
        else:
            before = model.query([background]).repeated(len(after))
        return after, after.with_findings_of(before)

    def as_stated(self) -> Masses:
        """One row: the case's own findings, at its own numbers."""
        return self.at({})

    def conditioned(self, findings: Sequence[Evidence]) -> Query:
        """The findings under each outcome of the question, trial after trial."""
        outcome_count = max(self.question.sides) + 1
        masks = self.model.spread(self.question.variable, self.question.masks()[:outcome_count])
        return self.model.query([findings]).under_each(masks).under_each(self.log_priors)

    @staticmethod
    def is_exhaustive(masses: Masses) -> bool:
        """Whether, given the background, one of the two sides must be true."""
        return bool(masses.before[0, 0, NEITHER] == -math.inf)

    def log_lr(self, masses: Masses) -> Floats:
        """By row. Refuses the case if any depends on a missing prior, or is of sides that overlap."""
        if masses.before.shape[-1] > BOTH and (masses.before[..., BOTH] > -math.inf).any():
            problem = f"tries a setting in which both sides of question {shown(self.question.id)} can be true"
            advice = "Add to one side a state that rules the other out."
            raise self.model.diagnostics.refusal("not-exclusive", self.pointer, f"{self.subject} {problem}. {advice}")
        return self.prior_free(masses.log_lr())

    def log_odds(self, masses: Floats) -> Floats:
        """Of the proposition against everything else, by row, from masses by trial, row and outcome."""
        if not self.has_prior:
            return np.full(masses.shape[1:-1], np.nan)
        return self.where_prior_free(log_odds(masses))

    def most_rows(self, more_cells: int = 0) -> int:
        return most_rows_of_values(self.model, more_cells)

    def row_work(self, *, parameters_move: bool = False) -> float:
        """About how many multiplications it takes to weigh the findings once."""
        work = work_of_a_row(self.model, [self.question.variable]) * self.trial_count
        return work + (rerun_work(self.model.findings) if parameters_move else 0.0)

    def check_work(self, rows: float, advice: str, *, parameters_move: bool = False) -> None:
        """Refuse a job of so many rows if it is too large."""
        work = rows * self.row_work(parameters_move=parameters_move)
        if work > limits().work:
            message = f"{self.subject} needs about {work:.2g} multiplications. {past('work')} {advice}"
            raise self.model.diagnostics.refusal("too-large", self.pointer, message)


def most_rows_of_values(model: Model, more_cells: int = 0) -> int:
    """How many rows of parameter values to try at once: a multiple of eight, which suits the engine."""
    cells = more_cells + sum(len(table.rows) * len(table.variable.states) for table in model.formulas)
    fitting = QUERY_CELLS // max(1, cells) // 8 * 8
    return max(8, min(model.most_rows, fitting))


def work_of_a_row(model: Model, asked: Sequence[Variable]) -> float:
    """About how many multiplications it takes to find the beliefs in these variables, given the model's findings."""
    propagation = model.propagate(model.query([model.findings]), beliefs=asked)
    return float(propagation.cost.work + WORK_PER_STATE * (model.state_count + len(model.findings)))


def rerun_work(findings: Sequence[Evidence]) -> float:
    """What a row adds if the parameters move, since the laboratory methods that use them must be run again."""
    return sum(evidence.rerun_work for evidence in findings if evidence.formula)
