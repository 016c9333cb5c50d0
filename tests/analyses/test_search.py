"""Searches, against each person evaluated alone and against algebra."""

import copy
import itertools
import math
import random

import pytest

import deciban
from tests.methods.families import STEPWISE, illustrative_table, pedigree
from tests.methods.reference import lab_case
from tests.support import codes, errors, evaluate

TABLE = {{"L0": "vWA", "L1": "D12S391"}.get(locus, locus): table for locus, table in illustrative_table(6).items()}
SMALL = {"L": {"6": 0.1, "7": 0.2, "9": 0.7}}


def person(pick, table=TABLE):
    return {locus: pick.choices(list(alleles), list(alleles.values()), k=2) for locus, alleles in table.items()}


def awkward_database(pick, like, size=14):
    """Relatives of `like` and strangers, some with gaps, unlisted alleles, or calls that were not sized."""
    people = {}
    for number in range(size):
        profile = person(pick)
        for locus in profile:
            if number % 2:
                profile[locus][0] = like[locus][0]
        people[f"P{number}"] = profile
    people["copy"] = copy.deepcopy(like)
    del people["P1"]["vWA"]
    people["P3"]["D12S391"][1] = "31"
    people["P5"]["L2"][1] = ">12"
    people["P7"]["L3"] = [like["L3"][0]]
    people["P9"]["L4"][1] = "OL"
    return {"profiles": people, "partial": {"P7": ["L3"]}}


def searched(case, database=None, **options):
    case = copy.deepcopy(case)
    if database:
        case["data"] = {"db": database}
    case["analyses"] = {"search": {"among": "db"} | options}
    return case


def match(trace, first="same", second="unrelated", **inputs):
    return lab_case("dna_match", first, second, **{"trace": trace, "frequencies": TABLE} | inputs)


def mixture(pick, victim, offender, second=None, **inputs):
    trace = {locus: sorted({*victim[locus], *offender[locus][: pick.choice([1, 2, 2])]}) for locus in TABLE}
    inputs = {"replicates": [trace], "references": {"V": victim}, "drop_out": 0.2, "drop_in": 0.05} | inputs
    second = second or {"known_contributors": ["V"], "n_unknown": 1}
    return lab_case("dna_mixture", {"known_contributors": ["V", "S"]}, second, frequencies=TABLE, **inputs)


def kinship(child, first, **inputs):
    inputs = {"genotypes": {"C": child}, "roles": {"alleged": "S", "child": "C"}, "frequencies": TABLE} | inputs
    return lab_case("kinship", first, "unrelated", **inputs)


def missing_son(pick, son):
    """His mother is typed, and so is his father's brother."""
    mother = {locus: [son[locus][0], other] for locus, (other, _) in person(pick).items()}
    uncle = {locus: [son[locus][1], other] for locus, (other, _) in person(pick).items()}
    family = "G H M F=G+H U=G+H"
    mutation = STEPWISE | {"rate": dict.fromkeys(TABLE, 0.002) | {"vWA": 0.01}}
    inputs = {"genotypes": {"M": mother, "U": uncle}, "frequencies": TABLE, "mutation": mutation, "database_size": 100}
    return lab_case("kinship", pedigree(f"{family} S=F+M"), pedigree(f"{family} S"), **inputs)


def alone(case, database, name):
    case = copy.deepcopy(case) | {"data": {"db": database}}
    inputs = case["findings"][0]["inputs"]
    sample = {"data": "db", "sample": name}
    if "trace" in inputs:
        inputs["person"] = sample
    else:
        inputs["references" if "references" in inputs else "genotypes"]["S"] = sample
    return case


FLOOR = {"database_size": 100, "theta": 0.02}
BROTHER = {"known_contributors": ["V"], "n_unknown": 1, "relative": {"of": "S", "is": "sibling"}}
EQUAL = {"model": "equal", "rate": 0.002}
CASES = {
    "match": lambda pick, one: match(one, "sibling", **FLOOR),
    "mixture": lambda pick, one: mixture(pick, person(pick), one, **FLOOR),
    "mixture with a relative": lambda pick, one: mixture(pick, person(pick), one, BROTHER, **FLOOR),
    "estimated drop-out": lambda pick, one: mixture(pick, person(pick), one, drop_out="maximum likelihood", **FLOOR),
    "a missing son": missing_son,
    "kinship": lambda pick, one: kinship(one, "sibling", mutation=EQUAL, **FLOOR),
}


@pytest.mark.parametrize("kind", CASES)
def test_every_figure_is_that_of_the_person_alone(kind):
    pick = random.Random(1)
    sought = person(pick)
    case = CASES[kind](pick, sought)
    database = awkward_database(pick, sought)
    place = "person" if kind == "match" else "S"
    found = evaluate(searched(case, database, person=place, top=100))["search"]
    assert found["count"] == len(found["top"]) == len(database["profiles"]) - len(found["left_out"]) >= 14
    figures = [hit["log10_lr"] for hit in found["top"]]
    assert figures == sorted(figures, reverse=True)
    for hit in found["top"]:
        refusals = [caution["code"] for caution in hit.get("cautions", ()) if caution["severity"] == "error"]
        if refusals:
            assert codes(errors(alone(case, database, hit["id"]))) == refusals
        else:
            expected = evaluate(alone(case, database, hit["id"]))["questions"][0]["log10_lr"]
            assert hit["log10_lr"] == pytest.approx(expected, abs=1e-9)

    # With no top, nothing is evaluated alone, so this holds the weighing of all at once to the same figures.
    at_once = evaluate(searched(case, database, person=place, top=0))["search"]
    assert at_once["screened"] == (kind == "estimated drop-out")
    if not at_once["screened"]:
        assert 10 ** at_once["log10_lr_mean"] == pytest.approx(sum(10**figure for figure in figures) / len(figures))
        assert at_once["log10_lr_quantiles"] == pytest.approx(found["log10_lr_quantiles"])


def small_match(*hypotheses, **inputs):
    return match({"L": ["6", "7"]}, *hypotheses, frequencies=SMALL, **inputs)


def profiles(**genotypes):
    return {"profiles": {name: {"L": alleles.split()} for name, alleles in genotypes.items()}}


def test_a_familial_search_by_hand():
    database = profiles(none="9 9", one="6 9", both="6 7", twice="7 7")
    found = evaluate(searched(small_match("parent"), database, top=3, thresholds=[2]))["search"]
    ratios = {"both": (0.1 + 0.2) / (4 * 0.1 * 0.2), "one": 1 / (4 * 0.1), "twice": 1 / (2 * 0.2)}
    assert [(hit["id"], hit["lr"]) for hit in found["top"]] == [(name, pytest.approx(ratios[name])) for name in ratios]
    assert (found["count"], found["excluded"]) == (4, 1)
    assert found["tallies"] == [{"threshold": 2, "supporting": 3, "opposing": 1}]
    assert 10 ** found["log10_lr_mean"] == pytest.approx(sum(ratios.values()) / 4)
    assert "own" not in found


def test_profiles_that_cannot_be_weighed_are_named_with_the_cause():
    file = (
        "Sample Name,Marker,Allele 1,Allele 2,Allele 3\ngood,L,6,7,\nthree,L,6,7,9\nrare,L,6,8,\n"
        "elsewhere,FGA,20,21,\ntwice,L,6,7,\ntwice,L,6,9,\ntrace,L,6,7,\n"
    )
    case = searched(small_match(), among="db.csv")
    case["findings"][0]["inputs"]["trace"] = {"data": "db.csv", "sample": "trace"}
    result = evaluate(case, files={"db.csv": file.encode()})
    assert {profile["id"]: profile["code"] for profile in result["search"]["left_out"]} == {
        "three": "too-many-alleles",
        "rare": "unknown-allele",
        "elsewhere": "no-loci",
        "twice": "conflicting-profiles",
        "trace": "repeated-profile",
    }
    assert [hit["id"] for hit in result["search"]["top"]] == ["good"]
    assert {"profiles-left-out", "locus-left-out"} <= set(codes(result["diagnostics"]))


def test_a_file_that_only_the_search_reads_is_used_and_hashed():
    result = evaluate(searched(small_match(), among="db.csv"), files={"db.csv": b"Sample Name,L,L\nA,6,7\n"})
    assert codes(result["diagnostics"]) == ["empty-place"]
    assert result["search"]["data"][0]["sha256"] == result["case"]["files"]["db.csv"]


def test_a_misnamed_place_is_pointed_out():
    verdict = deciban.validate(searched(kinship(person(random.Random(1)), "sibling"), among={"random": 5}))
    assert [found["pointer"] for found in verdict["diagnostics"]][-1] == "/analyses/search"


def test_no_default_drops_anyone_to_the_bottom():
    case = searched(match({"L": ["6"]}, frequencies=SMALL), profiles(same="6 6", carrier="6 9", other="7 9"))
    assert [profile["id"] for profile in evaluate(case)["search"]["left_out"]] == ["carrier"]
    case["findings"][0]["inputs"]["partial"] = True
    assert codes(errors(case)) == ["incomplete-profile"]
    case["findings"][0]["inputs"]["confirmed"] = ["2p"]
    assert [hit["lr"] for hit in evaluate(case)["search"]["top"]] == pytest.approx([5, 5, 0])

    inputs = {"replicates": [{"L": ["6", "7"]}], "frequencies": SMALL}
    case = lab_case("dna_mixture", {"known_contributors": ["S"]}, {"n_unknown": 1}, **inputs)
    assert codes(errors(searched(case, profiles(a="6 7", b="6 9"), person="S"))) == ["missing-field"]


def test_the_ranking_follows_the_question():
    database = profiles(far="9 9", near="6 7")
    case = searched(small_match("unrelated", "sibling"), database)
    case["questions"][0]["proposition"] = {"h": "false"}
    assert evaluate(case)["search"]["top"][0]["id"] == "near"

    # Through a node that has its states the other way round, and a chance of error.
    case["nodes"] = [{"id": "kin"}, {"id": "h", "parents": ["kin"], "table": [[0, 1], [0.9, 0.1]]}]
    case["questions"][0]["proposition"] = {"kin": "true"}
    best = evaluate(case)["search"]["top"][0]
    sibling = (1 + 0.3 + 0.04) / 4 / 0.04
    assert (best["id"], best["lr"]) == ("near", pytest.approx(sibling))
    assert 10 ** best["log10_lr_of_question"] == pytest.approx(sibling / (0.9 + 0.1 * sibling))


def test_a_side_of_several_states_is_weighted_by_their_priors():
    case = searched(small_match(), profiles(near="6 7"))
    case["nodes"] = [{"id": "h", "states": ["brother", "true", "stranger"], "table": [[0.1, 0.5, 0.4]]}]
    case["findings"][0]["hypotheses"] = {"stranger": "unrelated", "true": "same", "brother": "sibling"}
    assert evaluate(case)["search"]["top"][0]["lr"] == pytest.approx(1 / (0.2 * 1.34 / 4 + 0.8 * 0.04))
    case["analyses"]["search"]["hypotheses"] = ["true", "stranger"]
    assert evaluate(case)["search"]["top"][0]["lr"] == pytest.approx(25)


def test_random_people_match_as_often_as_the_table_says():
    case = searched(small_match(person={"L": ["6", "7"]}), among={"random": 20_000, "seed": 3})
    found = evaluate(case)["search"]
    assert found["own"]["reached_by"] == found["count"] - found["excluded"] == pytest.approx(800, abs=4 * 28)
    assert found["top"][0]["profiles"] == {"person": {"L": ["6", "7"]}}
    assert evaluate(case)["search"] == found
    case["analyses"]["search"]["among"]["seed"] = 4
    assert evaluate(case)["search"]["excluded"] != found["excluded"]


def test_simulated_brothers_match_as_often_as_nrc_ii_says():
    case = searched(small_match("sibling"), among={"simulated": 20_000, "under": "true"}, thresholds=[8])
    [tally] = evaluate(case)["search"]["tallies"]  # only the same genotype has a ratio over 8
    assert tally["supporting"] / 20_000 == pytest.approx(1.34 / 4, abs=0.014)


def test_the_mean_ratio_of_people_simulated_under_the_alternative_is_one():
    inputs = {"replicates": [{"L": ["6", "7"]}], "references": {"V": {"L": ["6", "6"]}}, "frequencies": SMALL}
    inputs |= {"theta": 0.2, "drop_out": 0.3, "drop_in": 0.05}
    case = lab_case("dna_mixture", {"known_contributors": ["V", "S"]}, BROTHER, **inputs)
    found = evaluate(searched(case, person="S", among={"simulated": 100_000, "under": "false"}))["search"]
    assert 10 ** found["log10_lr_mean"] == pytest.approx(1, abs=0.01)


def test_the_power_of_exclusion_of_a_paternity_test():
    # The child has 7 from its father, so a man is excluded unless he has a 7.
    inputs = {"genotypes": {"C": {"L": ["6", "7"]}, "M": {"L": ["6", "6"]}}, "frequencies": SMALL}
    inputs |= {"roles": {"alleged": "S", "child": "C", "mother": "M"}, "mutation": {"model": "none"}}
    case = lab_case("kinship", "father", "unrelated", **inputs)
    under = {state: {"simulated": 10_000, "under": state} for state in ("true", "false")}
    assert evaluate(searched(case, person="S", among=under["true"]))["search"]["excluded"] == 0
    for among in (under["false"], {"random": 10_000}):
        assert evaluate(searched(case, person="S", among=among))["search"]["excluded"] == pytest.approx(6400, abs=200)


def test_a_planned_test_with_no_one_typed():
    inputs = {"genotypes": {}, "roles": {"alleged": "S", "child": "C"}, "mutation": {"model": "none"}}
    case = lab_case("kinship", "father", "unrelated", frequencies=SMALL, **inputs)
    found = evaluate(searched(case, person="S", among={"simulated": 10_000, "under": "false", "with": ["C"]}))["search"]
    chances = SMALL["L"]
    share_nothing = sum(
        math.prod(chances[allele] for allele in four)
        for four in itertools.product(chances, repeat=4)
        if set(four[:2]).isdisjoint(four[2:])
    )
    assert found["excluded"] / 10_000 == pytest.approx(share_nothing, abs=0.015)


@pytest.mark.parametrize(
    ("options", "code", "place"),
    [
        ({"finding": "lob"}, "unknown-finding", "/finding"),
        ({"person": "suspect"}, "unknown-person", "/person"),
        ({"among": "nowhere"}, "unknown-data", "/among"),
        ({"hypotheses": ["true", "False"]}, "unknown-state", "/hypotheses/1"),
        ({"among": {"simulated": 5, "under": "sibling"}}, "unknown-state", "/among/under"),
        ({"among": {"simulated": 5}}, "missing-field", "/among"),
        ({"among": {"random": 10**9}}, "too-large", "/among"),
    ],
)
def test_faults(options, code, place):
    [error] = errors(searched(small_match(person={"L": ["6", "7"]}), profiles(a="6 7"), **options))
    assert (error["code"], error["pointer"]) == (code, f"/analyses/search{place}")


def test_no_one_is_drawn_from_a_table_with_gaps():
    case = searched(match({"L": ["6", "7"]}, frequencies={"L": {"6": 0.1, "7": 0.2}}), among={"random": 5})
    assert codes(errors(case)) == ["bad-frequencies"]


@pytest.mark.parametrize("audience", ["court", "laboratory"])
def test_page_one_says_how_many_were_searched(audience):
    database = profiles(a="6 7", b="6 9", c="9 9", d="6 7 9")
    page = deciban.report(searched(small_match(), database), audience=audience).decode()
    box = page[: page.index("A likelihood ratio compares")]
    assert "each of 3 profiles" in box
    assert "The highest ratio is 25" in box
    assert "at most 1 to 2," in box
    assert "Another 1 could not be weighed" in box
    assert "The findings are as probable" not in page
    assert ("Chance, if one of them" in page) == (audience == "court")


def test_a_search_is_verified():
    case = searched(small_match("sibling"), among={"simulated": 50, "under": "true"})
    result = evaluate(case)
    assert deciban.verify(case, result)["follows"]
    result["search"]["top"][0]["log10_lr"] += 0.01
    assert not deciban.verify(case, result)["follows"]


def test_a_profile_that_may_have_lost_an_allele_is_not_ruled_out():
    found = evaluate(searched(small_match("same"), profiles(whole="6 7", lone="6", twice="6 6")))["search"]
    assert [(profile["id"], profile["code"]) for profile in found["left_out"]] == [("lone", "incomplete-profile")]
    assert found["excluded"] == 1


def test_someone_who_screens_just_below_the_cut_is_fitted_too():
    pick = random.Random(3)  # with this seed, the screening puts another first
    case = CASES["estimated drop-out"](pick, person(pick))
    database = {"profiles": {f"P{number}": person(pick) for number in range(6)}}
    figures = {name: evaluate(alone(case, database, name))["questions"][0]["log10_lr"] for name in database["profiles"]}
    [hit] = evaluate(searched(case, database, person="S", top=1))["search"]["top"]
    assert hit["id"] == max(figures, key=figures.get)
