"""Marginals with the uncertain numbers averaged out, so that a report's bars agree with its conclusion."""

import numpy as np

from deciban.basics.arrays import Floats
from deciban.basics.figures import probability_figures
from deciban.inference.averaging import Averager, NoAverage
from deciban.inference.result import Marginals
from deciban.model.model import Model
from deciban.model.parts import Values
from deciban.model.query import Query

MOST_STEERING = 16  # of the probabilities, those that are held to the sampler's tolerance


def averaged_marginals(model: Model, stated: Marginals) -> Marginals | None:
    """Numeric nodes keep their `stated` ones, as all do unless an answer is integrated. None if there is no average."""
    averager = Averager.of_answers(model)
    asked = {name for question in model.questions for name in question.written.nodes}
    nodes = [node for name in stated if not (node := model.scope.nodes[name]).is_numeric]
    if averager is None or not nodes:
        return stated
    nodes.sort(key=lambda node: node.id not in asked)  # so that the questions' nodes steer

    def joint_logs(query: Query, values: Values) -> Floats:
        propagation = model.propagate(query, beliefs=nodes)
        return np.column_stack([propagation.log_evidence, propagation.log_beliefs])

    steering = min(1 + sum(len(node.states) for node in nodes if node.id in asked), MOST_STEERING)
    means = averager.mean_logs(model, [node.id for node in nodes], joint_logs, steering)
    if isinstance(means, NoAverage):
        return None
    probabilities = iter(probability_figures(means.logs[1:] - means.logs[0]).tolist())
    return stated | {node.id: {state: next(probabilities) for state in node.states} for node in nodes}
