"""Page one names the population and theta behind a DNA figure."""

import pytest

from tests.methods.reference import lab_case
from tests.reports.reading import page

TABLE = {"TH01": {"6": 0.2, "7": 0.3, "9.3": 0.5}}
PROFILE = {"TH01": ["6", "7"]}
DUO = {"genotypes": {"A": {"TH01": ["6", "9.3"]}, "C": PROFILE}, "roles": {"alleged": "A", "child": "C"}}


def first_section(case):
    return page(case).text.partition("A likelihood ratio compares")[0]


@pytest.mark.parametrize(
    ("method", "first", "people"), [("dna_match", "same", {"profile": PROFILE}), ("kinship", "father", DUO)]
)
def test_theta_and_the_table_stand_beside_the_ratio(method, first, people):
    data = {"data": {"north": {"frequencies": TABLE}}}
    by_default = first_section(lab_case(method, first, "unrelated", frequencies="north", **people) | data)
    assert "(theta is 0)" in by_default
    assert "north" in by_default
    stated = first_section(lab_case(method, first, "unrelated", frequencies=TABLE, theta=0.03, **people))
    assert "a theta of 0.03" in stated
    assert "(theta is 0)" not in stated
