"""The relationships that lie next to the hypotheses of a small family, and how well each fits.

A small family is a child, the child's undisputed parents if they are typed, and one person in question.
"""

import functools
from dataclasses import dataclass
from itertools import permutations
from typing import NamedTuple

import numpy as np

from deciban.basics.arrays import Floats, Ints
from deciban.engine.jit import inlined, kernel
from deciban.methods.dna.kinship.family import UNTYPED, Family
from deciban.methods.dna.kinship.pedigrees import Hypothesis
from deciban.methods.dna.kinship.relationships import ALLEGED, CHILD, FATHER, MOTHER, RELATIONSHIPS, Sex, in_order
from deciban.methods.dna.kinship.resemblance import log10_fit, match, sharing_of, sharing_ratios, spoilt_chance
from deciban.methods.dna.kinship.working import RelationshipFit, RelationshipScreen

LARGEST_FAMILY = 4
NOBODY = -1
_SIDES = ("paternal", "maternal")
_ROLES = {FATHER: Sex.MALE, MOTHER: Sex.FEMALE}
_KINDS = {"half_sibling": "half sibling", "uncle": "uncle", "grandfather": "grandparent", "cousin": "cousin"}
_WORDS = {"unrelated": "no relative", FATHER: "the father", MOTHER: "the mother", "sibling": "a full sibling"}
_NAMES = (*_WORDS, *(f"{side}_{kind}" for kind in _KINDS for side in _SIDES))
# Places among those names. Where there are two sides, the mother's follows the father's.
_UNRELATED = _NAMES.index("unrelated")
_PARENT = _NAMES.index(FATHER)
_SIBLING = _NAMES.index("sibling")
_HALF_SIBLING = _NAMES.index("paternal_half_sibling")
_UNCLE = _NAMES.index("paternal_uncle")
_GRANDPARENT = _NAMES.index("paternal_grandfather")
_COUSIN = _NAMES.index("paternal_cousin")
_COUNT = len(_NAMES)


class Neighbour(NamedTuple):
    """Relationships that unlinked loci cannot tell apart."""

    names: tuple[str, ...]
    log10_fit: float  # against being unrelated
    states: list[str]  # of the hypotheses that are one of them

    @property
    def kinds(self) -> list[str]:
        """Such as "half sibling", whatever the side."""
        return _kinds(self.names)

    @property
    def words(self) -> str:
        """What the person in question would be to the child."""
        return _in_words(self.names)


def _kinds(names: tuple[str, ...]) -> list[str]:
    without_sides = [name.partition("_")[2] for name in names if "_" in name]
    return list(dict.fromkeys(_KINDS[name] for name in without_sides))


@functools.cache
def _in_words(names: tuple[str, ...]) -> str:
    kinds = _kinds(names)
    if not kinds:
        return _WORDS[names[0]] if len(names) == 1 else "a parent or child"
    *others, last = kinds
    any_kind = f"{', '.join(others)} or {last}" if others else last
    sides = {name.partition("_")[0] for name in names}
    return f"a {sides.pop()} {any_kind}" if len(sides) == 1 else f"a {any_kind}"


@dataclass(frozen=True, slots=True)
class Neighbourhood:
    alleged: str
    child: str
    parents: dict[str, str]  # the child's typed and undisputed ones, by role
    neighbours: list[Neighbour]  # the best fit first

    def swapped_parent(self, neighbour: Neighbour) -> str | None:
        """If a parent and the child are swapped, the child's other parent looks like a grandparent on that side."""
        for role, side in zip(_ROLES, _SIDES, strict=True):
            if f"{side}_grandfather" in neighbour.names and role in self.parents:
                return self.parents[role]
        return None

    def working(self) -> RelationshipScreen:
        fits = [
            RelationshipFit(
                relationship=neighbour.words, log10_fit=round(neighbour.log10_fit, 2) + 0.0, hypotheses=neighbour.states
            )
            for neighbour in self.neighbours
        ]
        return RelationshipScreen(alleged=self.alleged, child=self.child, fits=fits)


def neighbourhood(
    family: Family, hypotheses: list[Hypothesis], sharing: Floats, alleged: str | None
) -> Neighbourhood | None:
    """None unless the typed people are a small family, and every hypothesis is a relationship with a name.

    `sharing` is hypotheses by people by people by 3. `alleged` is the person in question, if the finding says.
    """
    if len(family.names) > LARGEST_FAMILY:
        return None
    positions = range(len(family.names))
    alleged_first = sorted(permutations(positions, 2), key=lambda pair: family.names[pair[0]] != alleged)
    for person, child in alleged_first:
        others = [position for position in positions if position not in (person, child)]
        parents = _undisputed_parents(family, hypotheses, child, others)
        if parents is None:
            continue
        # Two relationships are the same to unlinked loci if these people share alleles alike under both.
        names_by_shape = _distinct_relationships(tuple(parents))
        members = [person, child, *parents.values()]
        shapes = [by_pair.tobytes() for by_pair in sharing.take(members, axis=1).take(members, axis=2)]
        if not all(shape in names_by_shape for shape in shapes):
            continue
        both_parents = (parents.get(FATHER, NOBODY), parents.get(MOTHER, NOBODY))
        fits = _log10_fits(family.genotypes, family.frequencies, person, child, both_parents, spoilt_chance(family))
        fit_by_name = dict(zip(_NAMES, fits.tolist(), strict=True))
        states_by_shape: dict[bytes, list[str]] = {}
        for hypothesis, shape in zip(hypotheses, shapes, strict=True):
            states_by_shape.setdefault(shape, []).append(hypothesis.state)
        neighbours = []
        for shape, names in names_by_shape.items():
            states = states_by_shape.get(shape, [])
            if states or not names[0].endswith("cousin"):  # a cousin fits nearly as well as any stranger
                neighbours.append(Neighbour(names, fit_by_name[names[0]], states))
        neighbours.sort(key=lambda neighbour: -round(neighbour.log10_fit, 9))
        parent_names = {role: family.names[parent] for role, parent in parents.items()}
        return Neighbourhood(family.names[person], family.names[child], parent_names, neighbours)
    return None


def _undisputed_parents(
    family: Family, hypotheses: list[Hypothesis], child: int, others: list[int]
) -> dict[str, int] | None:
    """Each of the others by role, if all of them are the child's parents under every hypothesis."""
    parentages = [hypothesis.pedigree[family.names[child]] for hypothesis in hypotheses]
    parents = {}
    for role, sex in _ROLES.items():
        for other in others:
            if all(pair and pair[sex] == family.names[other] for pair in parentages):
                parents[role] = other
    return parents if len(parents) == len(others) else None


@functools.cache
def _distinct_relationships(typed_parents: tuple[str, ...]) -> dict[bytes, tuple[str, ...]]:
    """The names, gathered by how the person in question, the child and these parents would share alleles."""
    people = [ALLEGED, CHILD, *typed_parents]
    groups: dict[bytes, tuple[str, ...]] = {}
    for name in _NAMES:
        if name not in typed_parents:
            pedigree = in_order(RELATIONSHIPS[name].pedigree({role: role for role in people}))
            shape = sharing_of(pedigree, people).tobytes()
            groups[shape] = (*groups.get(shape, ()), name)
    return groups


@kernel
def _log10_fits(
    genotypes: Ints, frequencies: Floats, person: int, child: int, parents: tuple[int, int], spoilt: float
) -> Floats:
    """For each of `_NAMES`, against the person being unrelated. A parent who is not among the typed is `NOBODY`."""
    fits = np.empty(_COUNT)
    ratios = np.empty(_COUNT)
    for name in range(_COUNT):
        fits[name] = 0.0
    for locus in range(len(genotypes)):
        alleles = genotypes[locus]
        if alleles[person, 0] == UNTYPED or alleles[child, 0] == UNTYPED:
            continue
        for name in range(_COUNT):
            ratios[name] = 0.0
        total = 0.0
        # The child had its two alleles from its father and its mother in one of two orders.
        for place in range(2):
            father = _as_parent(alleles, frequencies[locus], person, child, place, parents[0])
            mother = _as_parent(alleles, frequencies[locus], person, child, 1 - place, parents[1])
            weight = father.gives * mother.gives
            total += weight
            ratios[_UNRELATED] += weight
            ratios[_SIBLING] += weight * (father.first * mother.second + father.second * mother.first) / 2
            for side in range(2):
                parent = father if side == 0 else mother
                one_allele = (parent.first + parent.second) / 2
                ratios[_PARENT + side] += weight * parent.both
                ratios[_HALF_SIBLING + side] += weight * one_allele
                ratios[_UNCLE + side] += weight * (1 / 4 + one_allele / 2 + parent.both / 4)
                ratios[_GRANDPARENT + side] += weight * one_allele
                ratios[_COUSIN + side] += weight * (1 / 2 + one_allele / 2)
        if total > 0:  # a locus at which the child does not fit its own parents tells nothing
            for name in range(_COUNT):
                fits[name] += log10_fit(ratios[name] / total, spoilt)
    return fits


class _Parent(NamedTuple):
    """One of the child's parents at one locus, beside the person in question."""

    gives: float  # the chance of the allele that the child had from this parent
    first: float  # how much likelier the person's first allele is from this parent than from anyone
    second: float
    both: float  # how much likelier the person's genotype is as this parent's own than as anyone's


@inlined
def _as_parent(genotypes: Ints, frequencies: Floats, person: int, child: int, place: int, parent: int) -> _Parent:
    given = genotypes[child, place]
    if parent == NOBODY or genotypes[parent, 0] == UNTYPED:  # it has the allele that it gave, and one of anyone's
        first = match(genotypes, frequencies, person, 0, given)
        second = match(genotypes, frequencies, person, 1, given)
        return _Parent(frequencies[child, place], (first + 1) / 2, (second + 1) / 2, (first + second) / 2)
    gives = 0.0
    first = 0.0
    second = 0.0
    for own in range(2):
        allele = genotypes[parent, own]
        gives += 0.5 if allele == given else 0.0
        first += match(genotypes, frequencies, person, 0, allele) / 2
        second += match(genotypes, frequencies, person, 1, allele) / 2
    return _Parent(gives, first, second, sharing_ratios(genotypes, frequencies, person, parent)[1])
