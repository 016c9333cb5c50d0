"""Each person's sex in the pedigrees, set against the Y markers of their profile."""

from collections.abc import Collection, Mapping

from deciban.basics.diagnostics import listed, shown
from deciban.methods.dna.kinship.inputs import Check, KinshipInputs
from deciban.methods.dna.kinship.pedigrees import Hypothesis
from deciban.methods.dna.kinship.relationships import Sex
from deciban.methods.dna.profiles import TypedSample
from deciban.methods.files.nomenclature import UNCALLED, Alleles, is_sex_marker
from deciban.methods.finding import LabFinding

AMELOGENIN = "AMEL"
_MAY_SHOW_Y = (AMELOGENIN, "DYS", "DYF", "Y", "SRY")  # how the keys of such markers start


def check_sexes(
    finding: LabFinding, inputs: KinshipInputs, hypotheses: list[Hypothesis], people: Mapping[str, TypedSample]
) -> None:
    """Refuse a woman with a Y, and a typed child's father without one, whose sample may well be the mother's.

    Any other man without a Y gets a warning, since a deletion or drop-out can hide it.
    Those who are declared identical have one sex.
    """
    excluded = inputs.excluded_keys()
    y_markers = {name: _y_markers(person, excluded) for name, person in people.items()}
    groups = {name: group for group in inputs.identical for name in group}
    parents = [hypothesis.pedigree.get(child) for hypothesis in hypotheses for child in people]
    fathers = {pair[Sex.MALE] for pair in parents if pair}
    for name, person in people.items():
        group = groups.get(name, [name])
        sexes = {}  # for each that a pedigree gives the person, the member who has it
        for hypothesis in hypotheses:
            for member in group:
                if member in hypothesis.sexes:
                    sexes[hypothesis.sexes[member]] = member
        shows_only_x = set(person.alleles.get(AMELOGENIN, ())) == {"X"} and AMELOGENIN not in excluded
        if y_markers[name] and Sex.FEMALE in sexes:
            woman = _as_placed(name, sexes[Sex.FEMALE])
            problem = f"{woman} is female in a pedigree, but shows a Y chromosome at {listed(y_markers[name])}."
            advice = "Check that no samples or roles are swapped. Then mend her sex, or leave those loci out."
            finding.misfit("sex-mismatch", person.path, problem, advice, Check.SEX)
        elif shows_only_x and not y_markers[name]:
            advice = "A deletion or drop-out can cause that, but check that no samples or roles are swapped."
            with_y = [twin for twin in group if y_markers.get(twin)]
            if Sex.MALE in sexes:
                problem = f"{_as_placed(name, sexes[Sex.MALE])} is male in a pedigree, but shows no Y at amelogenin."
                if sexes[Sex.MALE] in fathers and not with_y:
                    finding.misfit("sex-mismatch", person.path, problem, advice, Check.SEX)
                else:
                    finding.warning("sex-mismatch", person.path, f"{problem} {advice}")
            elif with_y:
                problem = f"{shown(name)} is declared identical to {listed(with_y)}, but lacks the Y at amelogenin."
                finding.warning("sex-mismatch", person.path, f"{problem} {advice}")
    finding.raise_errors()


def _as_placed(sample: str, member: str) -> str:
    """The sample's name, and that of the member of a pedigree whom it stands for."""
    return shown(sample) if sample == member else f"{shown(sample)}, as {shown(member)},"


def _y_markers(person: TypedSample, excluded: Collection[str]) -> list[str]:
    """The loci at which the profile shows a Y chromosome, as it spells them, but for the keys that are `excluded`."""
    keys = [key for key in person.alleles if key.startswith(_MAY_SHOW_Y) and key not in excluded]
    return [person.locus_names()[key] for key in keys if _shows_y(key, person.alleles[key])]


def _shows_y(key: str, alleles: Alleles) -> bool:
    if key.startswith(AMELOGENIN):
        return "Y" in alleles
    return is_sex_marker(key) and not UNCALLED.issuperset(alleles)
