"""Linked loci, drop-out and settings by locus, against algebra and against dealing out whole chromosomes."""

import itertools
import math
import random
from collections import Counter

import pytest

from deciban.basics.limits import Limits
from deciban.methods.dna.kinship import routes, sibship_sum
from tests.methods.dna.test_kinship import ROLES, TABLE, mutation_chance
from tests.methods.families import STEPWISE, dropped, illustrative_table, pedigree
from tests.methods.reference import lab_case
from tests.support import codes, errors, evaluate

SILENT = "silent"
PAIR = ["vWA", "D12S391"]


def case_of(first, second, genotypes, table=TABLE, loci=PAIR, **inputs):
    """Each person's genotypes are written as "9 10/9 9", a locus at a time."""
    typed = {
        name: {locus: alleles.split() for locus, alleles in zip(loci, profile.split("/"), strict=True)}
        for name, profile in genotypes.items()
    }
    return lab_case("kinship", first, second, genotypes=typed, frequencies=dict.fromkeys(loci, table), **inputs)


def working_of(*arguments, **inputs):
    return evaluate(case_of(*arguments, **inputs))["workings"]["lab"]


def chance_of_showing(shown, carried, drop_out):
    chance = 0.0
    for shows in itertools.product([True, False], repeat=2):
        if set(itertools.compress(carried, shows)) - {SILENT} == set(shown.split()):
            chance += math.prod(1 - drop_out if one else drop_out for one in shows)
    return chance if shown else 1.0


def by_chromosomes(members, genotypes, table, *, recombination, theta, mutation, silent, drop_out):
    """Go down the pedigree, keeping the founders' alleles and the chromosomes of those with children to come."""
    frequencies = {allele: p * (1 - silent) for allele, p in table.items()} | ({SILENT: silent} if silent else {})
    chromosomes = list(itertools.product(frequencies, repeat=2))
    passed = {}
    for sex, parent, child in itertools.product(
        ["male", "female"], itertools.product(chromosomes, repeat=2), chromosomes
    ):
        passed[sex, parent, child] = sum(
            (1 - recombination if first == second else recombination)
            * mutation_chance(mutation, mutation.get(f"rate_{sex}"), table, parent[first][0], child[0])
            * mutation_chance(mutation, mutation.get(f"rate_{sex}"), table, parent[second][1], child[1])
            / 2
            for first, second in itertools.product(range(2), repeat=2)
        )
    worlds = {(((), ()), ()): 1.0}
    for at, member in enumerate(members):
        name = member["id"]
        needed = {later[role] for later in members[at + 1 :] for role in ("father", "mother")}
        following = Counter()
        for pair in itertools.product(chromosomes, repeat=2):
            by_locus = zip(genotypes.get(name, "/").split("/"), zip(*pair, strict=True), strict=True)
            showing = math.prod(chance_of_showing(shown, own, drop_out.get(name, 0)) for shown, own in by_locus)
            for (drawn, known), before in worlds.items() if showing else ():
                chance = before * showing
                people = dict(known)
                drawn = [list(of_locus) for of_locus in drawn]
                for chromosome, role, sex in zip(pair, ("father", "mother"), ("male", "female"), strict=True):
                    if member[role]:
                        chance *= passed[sex, people[member[role]], chromosome]
                        continue
                    for allele, earlier in zip(chromosome, drawn, strict=True):
                        chance *= earlier.count(allele) * theta + (1 - theta) * frequencies[allele]
                        chance /= 1 + (len(earlier) - 1) * theta
                        earlier.append(allele)
                people[name] = tuple(sorted(pair))
                counts = tuple(tuple(sorted(earlier)) if theta else () for earlier in drawn)
                if chance:
                    following[counts, tuple(item for item in people.items() if item[0] in needed)] += chance
        worlds = following
    return sum(worlds.values())


FAMILIES = ["F M A=F+M B=F+M", "F M A=F+M B=F+A", "F M A=F+M W B=A+W", "F M A=F+M W B=F+W", "F M A=F+M B=F+M C=A+B"]


@pytest.mark.parametrize("seed", range(14))
def test_both_ways_of_summing_agree_with_dealing_chromosomes(seed, monkeypatch):
    pick = random.Random(seed)
    members = pedigree(FAMILIES[seed % 5])
    is_small = len(members) == 4
    silent = 0.1 if is_small and seed % 2 else 0
    table = {"9": 0.3, "10": 0.7}
    names = ["B", *pick.sample([member["id"] for member in members if member["id"] != "B"], 2)]
    genotypes = {name: "/".join(pick.choices(["9 9", "9 10", "10 10", ""], [3, 5, 3, 1], k=2)) for name in names}
    genotypes["B"] = pick.choice(["9 10/9 10", "9 9/9 10"])
    model = {"model": pick.choice(["equal", "proportional"]), "rate_male": 0.1, "rate_female": 0.03}
    inputs = {
        "theta": pick.choice([0, 0.15]),
        "mutation": model,
        "drop_out": {name: 0.3 for name in names if pick.random() < 0.3},
    }
    recombination = pick.choice([0, 0.1, 0.3])
    expected = by_chromosomes(members, genotypes, table, recombination=recombination, silent=silent, **inputs)
    inputs |= {"linkage": [{"loci": PAIR, "recombination": recombination}], "silent_allele_frequency": silent}
    for most_choices in (routes.MOST_CHOICES, -1):  # the second leaves only the engine
        monkeypatch.setattr(routes, "MOST_CHOICES", most_choices)
        monkeypatch.setattr(sibship_sum, "sibship_of", lambda _: None)
        working = working_of(members, members, genotypes, table, **inputs)
        assert 10 ** working["log10_likelihoods"][0] == pytest.approx(expected, rel=1e-10, abs=0)


@pytest.mark.parametrize("seed", range(8))
def test_the_two_ways_agree_on_larger_families(seed, monkeypatch):
    pick = random.Random(seed)
    truth = "G H F=G+H U=G+H M A=F+M B=F+M"
    table = dict(zip([*PAIR, "TH01"], [TABLE, {"9": 0.2, "10": 0.3, "11": 0.5}, TABLE], strict=True))
    profiles = dropped(pick, truth, table)
    inputs = {
        "genotypes": {name: profiles[name] for name in pick.choice(["GHUAB", "GFMAB", "GUMAB"])},
        "mutation": STEPWISE,
        "theta": 0.05 * (seed % 2),
        "silent_allele_frequency": 0.02 * (seed % 4 == 2),
        "drop_out": {"A": 0.2 * (seed > 3)},
    }
    case = lab_case("kinship", pedigree(truth), pedigree(truth.replace("B=F+M", "B")), frequencies=table, **inputs)
    monkeypatch.setattr(routes, "_QUICK", math.inf)
    by_lineages = evaluate(case)["workings"]["lab"]["log10_likelihoods"]
    monkeypatch.setattr(routes, "MOST_CHOICES", -1)
    assert evaluate(case)["workings"]["lab"]["log10_likelihoods"] == pytest.approx(by_lineages, abs=1e-10)


def by_sibship_alone(monkeypatch):
    monkeypatch.setattr(routes, "MOST_CHOICES", -1)
    monkeypatch.setattr(sibship_sum, "FEWEST_CHILDREN", 0)
    monkeypatch.setattr(routes.PedigreeSum, "_consider_engine", lambda *_: pytest.fail("Another sum was tried."))


@pytest.mark.parametrize("seed", range(6))
def test_the_sum_over_a_couple_agrees_with_dealing_chromosomes(seed, monkeypatch):
    pick = random.Random(seed)
    members = pedigree("F M A=F+M B=F+M")
    table = {"9": 0.3, "10": 0.7}
    names = ["A", "B", *pick.sample("FM", seed % 3)]
    genotypes = {name: "/".join(pick.choices(["9 9", "9 10", "10 10"], k=2)) for name in names}
    inputs = {"theta": 0.15 * (seed % 2), "mutation": {"model": "equal", "rate_male": 0.1, "rate_female": 0.03}}
    inputs["drop_out"] = {pick.choice(names): 0.3}
    expected = by_chromosomes(members, genotypes, table, recombination=0.1, silent=0, **inputs)
    by_sibship_alone(monkeypatch)
    working = working_of(members, members, genotypes, table, linkage=[{"loci": PAIR, "recombination": 0.1}], **inputs)
    assert 10 ** working["log10_likelihoods"][0] == pytest.approx(expected, rel=1e-10, abs=0)


@pytest.mark.parametrize("seed", range(16))
def test_the_sum_over_a_couple_neglects_nothing_that_the_sum_over_lineages_counts(seed, monkeypatch):
    pick = random.Random(seed)
    truth = "F M A=F+M B=F+M D=F+M C=F+M"
    table = dict(zip([*PAIR, "TH01"], illustrative_table(3, seed).values(), strict=True))
    profiles = dropped(pick, truth, table, rate=0.05)
    profiles[pick.choice("ACM")].pop(pick.choice(PAIR))
    inputs = {
        "genotypes": {name: profiles[name] for name in "ABDC" + pick.choice(["", "", "F", "M", "FM"])},
        "mutation": pick.choice([STEPWISE, STEPWISE | {"rate_male": 0.01}, {"model": "equal", "rate": 1e-4}]),
        "theta": pick.choice([0, 0.05]),
        "silent_allele_frequency": pick.choice([0, 0.02]),
        "drop_out": {"C": pick.choice([0, 0.2])},
        "linkage": [{"loci": PAIR, "recombination": pick.choice([0, 0.02, 0.3])}],
        "confirmed": ["relationships"],
    }
    case = lab_case("kinship", pedigree(truth), pedigree(truth.replace("C=F+M", "C")), frequencies=table, **inputs)
    with monkeypatch.context() as patch:
        patch.setattr(routes, "_QUICK", math.inf)
        by_lineages = evaluate(case)["workings"]["lab"]["log10_likelihoods"]
    by_sibship_alone(monkeypatch)
    assert evaluate(case)["workings"]["lab"]["log10_likelihoods"] == pytest.approx(by_lineages, abs=1e-10)


def test_another_sum_takes_over_if_too_many_couples_remain_plausible(monkeypatch):
    family = pedigree("F M A=F+M B=F+M")
    genotypes = {"A": "9 9/9 10", "B": "9 9/10 10"}
    table = {"9": 0.3, "10": 0.7}
    inputs = {"theta": 0, "mutation": {"model": "equal", "rate_male": 0.1, "rate_female": 0.03}, "drop_out": {"A": 0.3}}
    expected = by_chromosomes(family, genotypes, table, recombination=0.1, silent=0, **inputs)
    attempts = []

    def give_up(*_):
        attempts.append(True)
        raise sibship_sum.TooManyCouplesError

    monkeypatch.setattr(routes, "_QUICK", 0)
    monkeypatch.setattr(sibship_sum, "work", lambda *_: 1)
    monkeypatch.setattr(sibship_sum, "log_likelihoods", give_up)
    working = working_of(family, family, genotypes, table, linkage=[{"loci": PAIR, "recombination": 0.1}], **inputs)
    assert attempts
    assert 10 ** working["log10_likelihoods"][0] == pytest.approx(expected, rel=1e-10, abs=0)


def test_the_sum_over_a_couple_does_not_exclude_by_underflow(monkeypatch):
    by_sibship_alone(monkeypatch)
    family = pedigree("F M C=F+M")
    genotypes = {"F": "9 9", "M": "9 9", "C": "10 10"}
    working = working_of(family, family, genotypes, loci="L", mutation={"model": "equal", "rate": 3e-200})
    assert working["log10_likelihoods"][0] == pytest.approx(4 * math.log10(TABLE["9"]) - 400)


@pytest.mark.parametrize(
    ("relationship", "sharing_both"),  # twice the chance of sharing an allele at both loci (Thompson 2000, chapter 4)
    [
        ("grandfather", lambda r: 1 - r),
        ("half_sibling", lambda r: r * r + (1 - r) ** 2),
        ("uncle", lambda r: (1 - r) * (r * r + (1 - r) ** 2) + r / 2),
    ],
)
def test_linkage_tells_apart_relatives_who_share_half(relationship, sharing_both):
    recombination = math.tanh(2 * 0.1194) / 2
    alike = sharing_both(recombination) / 2
    first, second = 1 / (4 * TABLE["9"]), 1 / (4 * TABLE["10"])  # each locus's ratio, given that an allele is shared
    working = working_of(relationship, "unrelated", {"A": "9 12/10 12", "C": "9 10/9 10"}, roles=ROLES)
    expected = alike * (first * second + 1) + (0.5 - alike) * (first + second)
    assert working["lr"] == pytest.approx(expected)
    assert math.prod(locus["lr"] for locus in working["loci"]) == pytest.approx(expected)
    [pair] = working["linkage"]
    assert (pair["loci"], pair["recombination"]) == (PAIR, pytest.approx(recombination))
    assert 10 ** pair["log10_lr"] == pytest.approx(expected)
    assert 10 ** pair["log10_lr_unlinked"] == pytest.approx((1 + first) * (1 + second) / 4)
    assert "weighed as linked" in working["assumptions"][0]


def test_linkage_can_be_turned_off_and_the_working_says_what_that_ignores():
    working = working_of("uncle", "unrelated", {"A": "9 12/10 12", "C": "9 10/9 10"}, roles=ROLES, linkage="none")
    assert working["lr"] == pytest.approx((1 + 1 / 0.4) * (1 + 1 / 1.2) / 4)
    assert working["linkage"] == []
    assert "known linkage of vWA with D12S391" in working["assumptions"][0]


@pytest.mark.parametrize(
    ("relationship", "warnings"), [("sibling", ["linkage-left-out", "linked-loci"]), ("father", [])]
)
def test_a_locus_goes_with_its_closest_neighbour(relationship, warnings):
    genotypes = {"A": "9 12/10 12/9 9", "C": "9 10/9 10/9 12"}
    result = evaluate(case_of(relationship, "unrelated", genotypes, loci=["D6S474", "se33", "D6S1043"], roles=ROLES))
    assert [pair["loci"] for pair in result["workings"]["lab"]["linkage"]] == [["se33", "D6S1043"]]
    assert sorted(codes(result["diagnostics"])) == warnings


def test_linkage_in_a_family_too_large_to_list():
    children = {f"c{at}": ["9 10/9 10", "10 12/10 12"][at % 2] for at in range(60)}
    family = pedigree("F M " + " ".join(f"{child}=F+M" for child in children))
    genotypes = {"F": "9 12/9 12", "M": "10 10/10 10"} | children
    linkage = [{"loci": PAIR, "recombination": 0.1}]
    [pair] = working_of(family, pedigree(" ".join(genotypes)), genotypes, linkage=linkage)["linkage"]
    # The father's phase is one of two: either no child is a recombinant, or all are.
    assert pair["log10_lr"] - pair["log10_lr_unlinked"] == pytest.approx(math.log10((1.8**60 + 0.2**60) / 2))


def test_drop_out_lets_a_lone_allele_hide_the_fathers():
    d, p, q = 0.2, TABLE["9"], TABLE["10"]
    result = evaluate(case_of("father", "unrelated", {"A": "9 9", "C": "10"}, loci="L", roles=ROLES, drop_out={"C": d}))
    shows_one = q * q * (1 - d * d) + 2 * q * (1 - q) * d * (1 - d)
    working = result["workings"]["lab"]
    assert working["lr"] == pytest.approx(q * d * (1 - d) / shows_one)
    assert 10 ** working["log10_likelihoods"][1] == pytest.approx(p * p * shows_one)
    assert working["genotypes"] == {"A": {"L": ["9", "9"]}, "C": {"L": ["10"]}}
    assert result["diagnostics"] == []


def test_degraded_remains_pass_the_checks_of_fit():
    pick = random.Random(1)
    table = illustrative_table(21)
    profiles = dropped(pick, "F M S=F+M C=F+M", table)
    profiles["S"] = {locus: [pick.choice(alleles)] for locus, alleles in profiles["S"].items()}
    hypotheses = pedigree("F M S=F+M C=F+M"), pedigree("F M S=F+M C")
    case = lab_case("kinship", *hypotheses, genotypes=profiles, frequencies=table, mutation=STEPWISE)
    assert codes(errors(case)) == ["contradicted-relationship"]
    case["findings"][0]["inputs"]["drop_out"] = {"S": 0.5}
    assert evaluate(case)["diagnostics"] == []


def test_each_locus_has_its_own_figures():
    mutation = {"model": "equal", "rate": {"VWA": 0.003, "D12S391": "2 * m", "FGA": 0.1}}
    case = case_of("father", "unrelated", {"A": "9 9/9 9", "C": "10 10/12 12"}, roles=ROLES, mutation=mutation)
    result = evaluate(case | {"parameters": [{"id": "m", "value": 0.03}]})
    expected = [(rate / 3) / (p * (1 - rate) + (1 - p) * rate / 3) for rate, p in [(0.003, 0.3), (0.06, 0.4)]]
    assert [locus["lr"] for locus in result["workings"]["lab"]["loci"]] == pytest.approx(expected)
    assert any(one["code"] == "passed-over" and "FGA" in one["message"] for one in result["diagnostics"])


def test_a_mutation_rate_near_the_least_double_does_not_exclude():
    mutation = {"model": "equal", "rate": 3e-200}
    trio = {"A": "9 9", "M": "9 9", "C": "10 10"}
    working = working_of("father", "unrelated", trio, loci="L", roles=ROLES | {"mother": "M"}, mutation=mutation)
    assert working["log10_lr"] == pytest.approx(-200 - math.log10(0.3))


@pytest.mark.parametrize(
    ("inputs", "code", "place"),
    [
        ({"mutation": {"model": "equal", "rate": {"vWA": 0.1, "D12S39": 0.1}}}, "missing-field", "mutation/rate"),
        ({"silent_allele_frequency": {"vWA": 0.1, "VWA": 0.1}}, "duplicate-name", "silent_allele_frequency"),
        ({"drop_out": {"c": 0.1}}, "unknown-person", "drop_out/c"),
        ({"drop_out": 1}, "bad-value", "drop_out"),
        ({"linkage": [{"loci": ["vWA", "D12"], "recombination": 0.1}]}, "unknown-locus", "linkage/0/loci"),
        ({"linkage": [{"loci": ["vWA", "VWA"], "recombination": 0.1}]}, "duplicate-name", "linkage"),
    ],
)
def test_faults_have_their_place(inputs, code, place):
    [error] = errors(case_of("father", "unrelated", {"A": "9 9/9 9", "C": "9 10/9 10"}, roles=ROLES, **inputs))
    assert (error["code"], error["pointer"]) == (code, f"/findings/0/inputs/{place}")


def test_a_family_too_large_for_a_known_pair_is_weighed_at_the_more_variable_locus_alone():
    children = [f"c{at}" for at in range(12)]
    family = "G H F=G+H M " + " ".join(f"{child}=F+M" for child in children)
    table = {"vWA": {str(10 + step): 1 / 14 for step in range(14)}}
    table["D12S391"] = {str(10 + step): 1 / 15 for step in range(15)}
    profiles = dropped(random.Random(1), family, table)
    genotypes = {child: profiles[child] for child in children}

    def case(**inputs):
        hypotheses = pedigree(family), pedigree(family.removesuffix("=F+M"))
        return lab_case("kinship", *hypotheses, genotypes=genotypes, frequencies=table, mutation=STEPWISE, **inputs)

    result = evaluate(case())
    assert "linkage-left-out" in codes(result["diagnostics"])
    assert [locus["locus"] for locus in result["workings"]["lab"]["left_out"]] == ["vWA"]
    assert result["questions"][0]["lr"] == evaluate(case(loci=["D12S391"]))["questions"][0]["lr"]
    assert codes(errors(case(linkage=[{"loci": PAIR, "recombination": 0.1}]))) == ["too-large"]


def test_a_sum_that_would_outgrow_the_memory_under_theta_is_refused_before_it_starts(monkeypatch):
    children = [f"c{at}" for at in range(10)]
    family = "G F=G+ M " + " ".join(f"{child}=F+M" for child in children)
    table = {locus: {str(repeats): 1 / 8 for repeats in range(10, 18)} for locus in PAIR}
    profiles = dropped(random.Random(1), family, table)
    inputs = {"genotypes": {child: profiles[child] for child in children}, "frequencies": table, "theta": 0.01}
    inputs |= {"mutation": STEPWISE, "linkage": [{"loci": PAIR, "recombination": 0.1}]}
    monkeypatch.setattr("deciban.methods.dna.kinship.network_sum.limits", lambda: Limits(memory=100_000_000))
    monkeypatch.setattr(routes.PedigreeSum, "logs", lambda _: pytest.fail("The work was started."))
    assert codes(errors(lab_case("kinship", pedigree(family), pedigree(" ".join(children)), **inputs))) == ["too-large"]
