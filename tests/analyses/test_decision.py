import random
from itertools import product

import pytest

import deciban
from tests.analyses import brute
from tests.analyses.brute import binary, case_of, parameter
from tests.support import codes, errors, evaluate


def decision(case, **options):
    return evaluate(case | {"analyses": {"decision": options}})["decision"]


def choice(name, parents, *options):
    return {"id": name, "type": "decision", "parents": parents, **({"states": list(options)} if options else {})}


def utility(name, parents, *values):
    return {"id": name, "type": "utility", "parents": parents, "table": [[value] for value in values]}


def trial(prior=0.1, findings=("e",)):
    nodes = [binary("h", [], prior) if prior else {"id": "h"}, binary("e", ["h"], 0.9, 0.01)]
    return case_of(nodes, findings)


def with_verdict(case):
    case["nodes"] += [choice("verdict", [], "convict", "acquit"), utility("loss", ["verdict", "h"], 0, -19, -1, 0)]
    return case


def test_plain_costs():
    (verdict,) = decision(trial(), costs={"wrongly_for": 19, "wrongly_against": 1})["verdicts"]
    assert verdict == {
        "question": "q",
        "threshold": pytest.approx(0.95),
        "prior_needed": pytest.approx(19 / 109),
        "expected_costs": {"for": pytest.approx(19 / 11), "against": pytest.approx(10 / 11)},
        "best": "against",
    }
    equal = {"wrongly_for": 1, "wrongly_against": 1}
    assert decision(trial(), costs=equal)["verdicts"][0]["best"] == "for"
    assert decision(trial(0.5, ()), costs=equal)["verdicts"][0]["best"] == "against"


def test_without_a_prior_costs_give_a_threshold_and_utilities_are_refused():
    (verdict,) = decision(trial(None))["verdicts"]
    assert (verdict["best"], verdict["prior_needed"]) == (None, pytest.approx(1 / 91))
    assert codes(errors(with_verdict(trial(None)), analyses=["decision"])) == ["prior-needed"]


def test_nodes_give_the_same_as_costs():
    ((row,),) = [found["policy"] for found in decision(with_verdict(trial()))["decisions"]]
    assert row["expected_utilities"] == pytest.approx({"convict": -19 / 11, "acquit": -10 / 11})
    assert row["flips"] == [{"question": "q", "posterior": pytest.approx(0.95), "below": "acquit", "above": "convict"}]


def wildcatter():
    """Raiffa (1968), whose best plan is worth 22.5: test, then drill unless there is no structure."""
    results = [[0.1, 0.3, 0.6, 0], [0.3, 0.4, 0.3, 0], [0.5, 0.4, 0.1, 0], *[[0, 0, 0, 1]] * 3]
    nodes = [
        choice("drill", ["result"]),
        {"id": "oil", "states": ["dry", "wet", "soaking"], "table": [[0.5, 0.3, 0.2]]},
        {"id": "result", "parents": ["test", "oil"], "states": ["closed", "open", "diffuse", "none"], "table": results},
        choice("test", []),
        utility("fee", ["test"], -10, 0),
        utility("gain", ["oil", "drill"], -70, 0, 50, 0, 200, 0),
    ]
    return case_of(nodes, questions=[])


def test_the_oil_wildcatter():
    found = decision(wildcatter())
    test, drill = found["decisions"]
    assert found["expected_utility"] == pytest.approx(22.5)
    assert test["policy"][0]["expected_utilities"] == pytest.approx({"true": 22.5, "false": 20})
    assert [(row["given"]["result"], row["best"], row["probability"]) for row in drill["policy"]] == [
        ("closed", "true", pytest.approx(0.24)),
        ("open", "true", pytest.approx(0.35)),
        ("diffuse", "false", pytest.approx(0.41)),
        ("none", "true", 0),
    ]


def test_a_result_cannot_be_known_before_its_test_is_decided_on():
    case = wildcatter() | {"findings": [{"node": "result", "state": "open"}]}
    assert codes(errors(case, analyses=["decision"])) == ["decision-needed"]
    case["findings"].append({"node": "test", "state": "true", "background": True})
    assert decision(case)["expected_utility"] == pytest.approx(11.5 / 0.35 - 10)


def sequential(seed, prior):
    rng = random.Random(seed)

    def numbers(count, scale=1):
        return [rng.random() * scale for _ in range(count)]

    nodes = [
        binary("h", [], prior),
        binary("hint", ["h"], *numbers(2)),
        choice("first", ["hint"] if seed % 2 else []),
        binary("result", ["first", "h"], *numbers(4)),
        choice("second", ["result"]),
        utility("u", ["second", "h"], 10, -rng.random() * 20, -5, 3),
        utility("v", ["first", "result", "second"], *numbers(8, 2)),
    ]
    return case_of(nodes)


def best_by_enumeration(case, first):
    """Tries every rule for the second decision, in each state of the hint that is seen."""
    sees = case["nodes"][2]["parents"]
    worth = {}
    for world, chance in brute.worlds(case):
        key = tuple(world[name] for name in [*sees, "first", "result", "second"])
        gain = sum(brute.row_in(case, node, world)[0] for node in case["nodes"][-2:])
        worth[key] = worth.get(key, 0) + chance * gain
    both = ["true", "false"]
    return sum(
        max(
            sum(worth[*seen, option, result, second] for result, second in zip(both, rule, strict=True))
            for option in first
            for rule in product(both, repeat=2)
        )
        for seen in product(both, repeat=len(sees))
    )


@pytest.mark.parametrize("seed", range(16))
def test_sequential_decisions_match_every_policy_tried(seed):
    case = sequential(seed, 0.4)
    found = decision(case)
    assert found["expected_utility"] == pytest.approx(best_by_enumeration(case, ["true", "false"]))
    assert [sum(row["probability"] for row in made["policy"]) for made in found["decisions"]] == pytest.approx([1, 1])
    if seed % 2 == 0:
        flips = found["decisions"][0]["policy"][0]["flips"]

        def best(p):
            return max(["true", "false"], key=lambda option: best_by_enumeration(sequential(seed, p), [option]))

        for flip in flips:
            assert [best(flip["posterior"] + step) for step in (-1e-7, 1e-7)] == [flip["below"], flip["above"]]
        scan = [best(step / 20) for step in range(21)]
        assert len(flips) >= sum(map(str.__ne__, scan, scan[1:]))


def test_decisions_in_no_order_are_noted():
    case = case_of([binary("h", [], 0.5), choice("a", []), choice("b", []), utility("u", ["a", "b"], 1, 2, 4, 3)])
    result = evaluate(case, analyses=["decision"])
    assert (result["decision"]["expected_utility"], codes(result["diagnostics"])) == (4, ["decision-order"])


def test_a_sampled_expected_utility_states_its_error():
    """With p from beta(1, 3), the means of p and of p(1 - p) are 0.25 and 0.15, and that of the finding is 0.3."""
    nodes = [binary("h", [], "p"), binary("e", ["h"], 0.9, 0.1), choice("act", [])]
    nodes.append(utility("outcome", ["act", "h"], 10, "-40 * p", 0, 0))
    case = case_of(nodes, ["e"], [parameter("p", 0.01, distribution="beta(1, 3)")])
    gain = 10 * 0.9 * 0.25 / 0.3
    loss = 40 * 0.1 * 0.15 / 0.3
    decided = decision(case)
    assert abs(decided["expected_utility"] - (gain - loss)) <= decided["numerical_error"] * (gain + loss) < 0.1
    assert b"cannot be told apart" in deciban.report(case, audience="court")
