"""What every DNA method refuses in a panel of loci, and what it tells the user of one that it accepts."""

from deciban.basics.diagnostics import counted, listed, shown
from deciban.methods.dna import allele_frequencies
from deciban.methods.dna.panel import Panel, Reason
from deciban.methods.dna.profiles import TypedSample
from deciban.methods.files.frequencies import Table
from deciban.methods.files.nomenclature import is_known_locus, is_one_slip_apart, is_repeat_number, is_sex_marker


def check(panel: Panel, table: Table) -> None:
    """Raises `CaseError` with every fault. The warnings come only if there is none."""
    # Most people have two alleles at every locus, and then there is nothing to say of them.
    keys = {marker.key for marker in panel.markers}
    irregular = [person for person in panel.people if not _is_fully_typed(person, keys)]
    irregular = [person for person in irregular if person.alleles or person.name not in panel.finding.open_places]
    allele_frequencies.check_sums(panel.finding, table, panel.markers)
    if panel.raised:
        allele_frequencies.check_people_are_listed(panel.finding, panel.people, panel.markers)
    for person in irregular:
        _check_allele_counts(panel, person)
    _check_spellings(panel)
    panel.finding.raise_errors()
    _report_loci(panel)
    _report_frequencies(panel)
    _report_profiles(panel, irregular)


def _is_fully_typed(person: TypedSample, keys: set[str]) -> bool:
    return set(map(len, person.alleles.values())) == {2} and person.alleles.keys() >= keys


def _check_allele_counts(panel: Panel, person: TypedSample) -> None:
    """A person has two alleles. One unusable locus with three may be a duplication, but more suggest a mixture."""
    crowded = {marker.key: marker.name for marker in panel.markers if len(person.alleles.get(marker.key, ())) > 2}
    crowded_unusable = {}
    for locus in panel.left_out:
        sized = {allele for allele in person.alleles.get(locus.key, ()) if is_repeat_number(allele)}
        if locus.has_unused_alleles and len(sized) > 2:
            crowded_unusable[locus.key] = locus.name
    if len(crowded_unusable) > 1:
        crowded |= crowded_unusable
    for key, name in crowded.items():
        problem = f"{shown(person.name)} has the alleles {listed(person.alleles[key])} at {shown(name)};"
        advice = "Mend the profile, or use exclude_loci."
        panel.finding.error("too-many-alleles", person.path, f"{problem} a person has two. {advice}")


def _check_spellings(panel: Panel) -> None:
    """Refuse a locus that the table lacks, in one profile alone, where that profile lacks one of nearly that name."""
    unlisted = [locus for locus in panel.left_out if locus.reason is Reason.NOT_IN_TABLE]
    if not unlisted:
        return
    names = {marker.key: marker.name for marker in panel.markers} | {locus.key: locus.name for locus in panel.left_out}
    known = {key: name for key, name in names.items() if is_known_locus(key) and not is_sex_marker(key)}
    for locus in unlisted:
        owners = [sample for sample in panel.samples if sample.alleles.get(locus.key)]
        if len(owners) != 1:
            continue
        [owner] = owners
        for key, name in known.items():
            if key not in owner.alleles and is_one_slip_apart(key, locus.key):
                problem = f"Only {shown(owner.name)} has a locus {shown(locus.name)}, and lacks {shown(name)}."
                panel.finding.error("unknown-locus", owner.path, f"{problem} Mend its name, or use exclude_loci.")


def _report_loci(panel: Panel) -> None:
    """Refuse if no locus is left, and warn of those left out for a reason that the user could not foresee."""
    names_by_reason: dict[str, list[str]] = {}
    for locus in panel.left_out:
        names_by_reason.setdefault(locus.sentence, []).append(locus.name)
    sentences = {reason: f"{listed(names, 30)}: {reason}" for reason, names in names_by_reason.items()}
    if not panel.markers:
        raise panel.finding.refusal("no-loci", ("inputs",), " ".join(["No locus can be used.", *sentences.values()]))
    foreseen = (Reason.SEX_MARKER.value, Reason.CHOSEN.value)
    unforeseen = [sentence for reason, sentence in sentences.items() if reason not in foreseen]
    if unforeseen:
        panel.finding.warning("locus-left-out", ("inputs",), " ".join(["Some loci were left out.", *unforeseen[:30]]))


def _report_frequencies(panel: Panel) -> None:
    if panel.raised:
        alleles = ", ".join(f"{raised.locus} {raised.allele} ({raised.frequency:.3g})" for raised in panel.raised[:30])
        message = f"The minimum frequency was used for {counted(len(panel.raised), 'allele')}: {alleles}."
        panel.finding.warning("minimum-frequency", allele_frequencies.PATH, message)
    uneven = [marker.name for marker in panel.markers if abs(marker.total - 1) > allele_frequencies.LOOSE_SUM]
    if uneven:
        problem = f"The frequencies of {listed(uneven)} do not sum to 1."
        message = f"{problem} The alleles seen keep theirs, and all others share what is left."
        panel.finding.warning("frequency-sum", allele_frequencies.PATH, message)


def _report_profiles(panel: Panel, people: list[TypedSample]) -> None:
    """Say how the loci were read at which these people have one allele or none, or a replicate was not tested."""
    finding = panel.finding
    with_lone_homozygotes = []
    for person in people:
        genotypes = [(marker, person.alleles.get(marker.key, ())) for marker in panel.markers]
        untyped = [marker.name for marker, alleles in genotypes if not alleles]
        if untyped:
            problem = f"{shown(person.name)} has no genotype at {listed(untyped, 30)}."
            finding.warning("untyped-locus", person.path, f"{problem} Every genotype is allowed for there.")
        lone = [marker.name for marker, alleles in genotypes if len(alleles) == 1 and marker.key not in person.partial]
        if lone and any(len(alleles) == 2 and alleles[0] == alleles[1] for _, alleles in genotypes):
            problem = f"{shown(person.name)} has one allele at {listed(lone, 30)}, but other homozygotes written twice."
            finding.warning("lone-allele", person.path, f"{problem} It is read as a homozygote: check that it is one.")
        elif lone:
            with_lone_homozygotes.append(person.name)
    for replicate in panel.replicates:
        untested = [marker.name for marker in panel.markers if marker.key not in replicate.alleles]
        if untested:
            problem = f"{shown(replicate.name)} is taken as not tested at {listed(untested, 30)}."
            finding.warning("untyped-locus", replicate.path, f"{problem} List a locus that showed nothing as empty.")
    if with_lone_homozygotes:
        message = f"A locus with one allele is read as a homozygote in {listed(sorted(with_lone_homozygotes))}."
        finding.note("homozygote-assumed", ("inputs",), message)
