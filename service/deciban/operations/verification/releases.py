"""The answers that a release changed on purpose, so that `verify` can say why an older result no longer follows."""

import re
from collections.abc import Collection
from dataclasses import dataclass


@dataclass(frozen=True)
class Change:
    release: str
    heading: str  # in CHANGELOG.md, under the release


_CONCLUSION = Change("1.1.0", "The conclusion says all that would change it")
_FROM_THE_CONCLUSION = re.compile(r"/decision/|/questions/\d+/(integrated|priors|uncertainty|verbal)\b")

# A case that a change affects now has a diagnostic with one of its codes.
CHANGES = {
    Change("1.1.0", "Kinship data must fit a hypothesis"): {
        "contradicted-relationship",
        "same-profile",
        "closer-fit",
        "sex-mismatch",
        "bad-pedigree",
        "telling-locus",
    },
    Change("1.1.0", "Linked loci are weighed together"): {"linked-loci", "linkage-left-out"},
    Change("1.1.0", "Measurements and scores must fit their data"): {
        "lr-held-back",
        "not-one-source",
        "outside-background",
        "same-measurements",
        "reversed-scores",
    },
    Change("1.1.0", "DNA files and frequency tables"): {
        "minimum-frequency",
        "bad-frequencies",
        "unknown-allele",
        "unknown-data",
        "alleles-pooled",
        "lone-allele",
        "untyped-locus",
        "incomplete-profile",
        "conflicting-profiles",
        "repeated-profile",
        "mixture-misfit",
        "bad-file",
    },
    Change("1.1.0", "Rounding decides no comparison"): {"mass-against-density", "not-converged"},
    Change("1.1.0", "Every part of a model file is accounted for"): {"unsupported", "bad-syntax", "saved-findings"},
    _CONCLUSION: {"integrated-differs", "not-integrated", "ratio-moves-with-prior", "costs-needed"},
}
ANY_OTHER = Change("1.1.0", "Answers that change")  # it leaves no diagnostic behind, or is not known by one


def changes_behind(codes: Collection[str], pointers: Collection[str]) -> list[Change]:
    """The changes that could explain differences at these pointers, for a case that now has these diagnostics."""
    if all(map(_FROM_THE_CONCLUSION.match, pointers)):  # the ratio at the stated values is as it was
        return [_CONCLUSION]
    known = [change for change, its_codes in CHANGES.items() if not its_codes.isdisjoint(codes)]
    return known or [ANY_OTHER]
