"""Many profiles in one place of a pedigree, and simulated relatives, against each profile evaluated alone."""

import copy
import itertools
import math
import random
from collections import Counter

import pytest

from deciban.methods.dna.kinship import routes
from tests.methods.dna.test_kinship_models import PAIR, by_chromosomes, case_of
from tests.methods.families import DUO, STEPWISE, TRIO, dropped, illustrative_table, pedigree
from tests.methods.reference import lab_case
from tests.support import codes, errors, evaluate

LOCI = [*PAIR, "SE33", "D6S1043", "D6S474", "TH01"]
MISSING = pedigree("G H F=G+H U=G+H M S=F+M A=F+M"), pedigree("G H F=G+H U=G+H M S=F+M A")


def searched(case, among, top=1000, **options):
    search = {"person": "A", "among": among, "top": top, **options}
    return evaluate(case | {"schema_version": "1.1", "analyses": {"search": search}})["search"]


@pytest.mark.parametrize(
    ("hypotheses", "typed", "inputs", "most_choices"),
    [
        (("sibling", "unrelated"), "C", {"roles": DUO, "theta": 0.02}, 21),
        (("father", "uncle"), "CM", {"roles": TRIO, "silent_allele_frequency": 0.01}, 21),
        (MISSING, "USM", {"drop_out": {"A": 0.2}}, 21),
        (("half_sibling", "unrelated"), "C", {"roles": DUO}, -1),
        (("sibling", "unrelated"), "CM", {"roles": TRIO, "theta": 0.02}, -1),
    ],
)
def test_a_search_gives_each_profile_the_ratio_that_it_gets_alone(hypotheses, typed, inputs, most_choices, monkeypatch):
    monkeypatch.setattr(routes, "MOST_CHOICES", most_choices)
    pick = random.Random(2)
    table = dict(zip(LOCI, illustrative_table(len(LOCI)).values(), strict=True))
    family = dropped(pick, "G H F=G+H U=G+H M S=F+M C=F+M", table)
    genotypes = {name: {locus: family[name][locus] for locus in LOCI if locus != "D6S1043"} for name in typed}
    inputs = inputs | {"mutation": STEPWISE, "minimum_frequency": 0.03, "confirmed": ["relationships"]}
    case = lab_case("kinship", *hypotheses, genotypes=genotypes, frequencies=table, **inputs)
    people = {}
    for at in range(12):
        profile = dropped(pick, "A", table)["A"]
        people[f"P{at}"] = {locus: profile[locus][: pick.choice([1, 2, 2])] for locus in pick.sample(LOCI, 5)}
    people["P0"]["vWA"] = ["8", "30"]  # an allele that the table lacks

    alone = []
    for profile in people.values():
        one = copy.deepcopy(case)
        one["findings"][0]["inputs"]["genotypes"]["A"] = profile
        alone.append(evaluate(one)["questions"][0]["log10_lr"])
    # Only the top is evaluated again, so the others' figures are the search's own.
    search = searched(case | {"data": {"people": {"profiles": people}}}, "people", top=1)
    assert search["log10_lr_mean"] == pytest.approx(math.log10(sum(10**log for log in alone) / len(alone)), abs=1e-10)
    for level, found in search["log10_lr_quantiles"].items():
        assert found == pytest.approx(sorted(alone)[math.ceil(float(level) * len(alone)) - 1], abs=1e-10)


@pytest.mark.parametrize(
    ("typed", "others"), [({"M": "9 10/9 10", "B": "9 10/9 9"}, []), ({"M": "9 10/9 10"}, ["B"]), ({}, ["B"])]
)
def test_simulated_relatives_come_as_often_as_their_likelihood_says(typed, others):
    members = pedigree("F M A=F+M B=F+M")
    table = {"9": 0.3, "10": 0.7}
    model = {"model": "equal", "rate_male": 0.1, "rate_female": 0.03}
    inputs = {"theta": 0.2, "mutation": model, "drop_out": {"A": 0.2}}
    linkage = [{"loci": PAIR, "recombination": 0.05}]
    strangers = pedigree("F M A B=F+M")
    case = case_of(members, strangers, typed, table, linkage=linkage, silent_allele_frequency=0, **inputs)
    size = 6000
    hits = searched(case, {"simulated": size, "under": "true", **({"with": others} if others else {})}, top=size)["top"]
    names = ["A", *others]
    counts = Counter(
        tuple("/".join(" ".join(sorted(hit["profiles"][name].get(locus, ()))) for locus in PAIR) for name in names)
        for hit in hits
    )

    def likelihood(genotypes):
        return by_chromosomes(members, genotypes, table, recombination=0.05, silent=0, **inputs)

    whole = likelihood(typed)
    outcomes = ["10 10/10 10", "10 9/10 9", "9 9/10 10"]
    for outcome in itertools.product(outcomes, repeat=len(names)):
        expected = size * likelihood(typed | dict(zip(names, outcome, strict=True))) / whole
        assert abs(counts[outcome] - expected) < 4 * math.sqrt(expected) + 1, outcome


def test_no_default_rules_a_father_out_of_a_search():
    table = illustrative_table(10)
    family = dropped(random.Random(0), "A M C=A+M", table)
    family["A"]["L0"] = [next(allele for allele in table["L0"] if allele not in family["C"]["L0"])] * 2
    case = lab_case("kinship", "father", "unrelated", genotypes={"C": family["C"]}, frequencies=table, roles=DUO)
    case |= {"schema_version": "1.1", "data": {"men": {"profiles": {"P": family["A"]}}}}
    assert codes(errors(case | {"analyses": {"search": {"person": "A", "among": "men"}}})) == ["missing-field"]
    case["findings"][0]["inputs"]["mutation"] = {"model": "none"}
    assert searched(case, "men")["excluded"] == 1
