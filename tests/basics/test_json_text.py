import json
import random

import pytest

from deciban.basics import json_text as decoding
from deciban.basics.diagnostics import CaseError, Diagnostics
from deciban.basics.limits import limits


def codes(data):
    try:
        return [fault["code"] for fault in decoding.decode(data, Diagnostics()).faults]
    except CaseError as error:
        return [error.diagnostics[0]["code"]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize(("opening", "closing"), [("[", "]"), ('{"a":', "}")])
@pytest.mark.parametrize("innermost", ["[]", "{}", "[1]", '{"]]]":"}}}"}'])
def test_nesting_is_refused_from_one_past_the_limit_in_any_encoding(encoding, opening, closing, innermost):
    def nested(depth):
        return (opening * (depth - 1) + innermost + closing * (depth - 1)).encode(encoding)

    assert codes(nested(limits().nesting)) == []
    for depth in (limits().nesting + 1, 199, 201, 600, 100_000):
        assert codes(nested(depth)) == ["too-deep"]


def test_a_document_within_the_limit_takes_the_quick_path():
    document = [[[]] * 100, json.loads("[" * (limits().nesting - 1) + "]" * (limits().nesting - 1)), "[" * 500]
    assert decoding._flawless(json.dumps(document).encode()) == document


@pytest.mark.parametrize("text", ["", "1,2", "1],[2", "1]],[[2", "],[", "1,", "[1]]", "[[1]"])
def test_text_that_would_only_be_json_inside_a_list_is_refused(text):
    assert codes(b" " * 5000 + text.encode()) == ["bad-json"]


def test_damaged_documents_are_read_as_the_standard_library_reads_them():
    rng, sound = random.Random(1), json.dumps([{"a": [1, [2.5]], "b": "[]"}, [], [[{}]]])
    for _ in range(3000):
        letters = list(sound)
        for _ in range(rng.randint(1, 3)):
            letters[rng.randrange(len(letters))] = rng.choice(["[", "]", ",", "", "],[", "}"])
        data = " " * 5000 + "".join(letters)
        try:
            expected = json.loads(data)
        except ValueError:
            assert codes(data.encode()) == ["bad-json"]
        else:
            assert decoding.decode(data.encode(), Diagnostics()).document == expected


@pytest.mark.parametrize(
    "number",
    [
        "1e999",
        "1E+999",
        "1.8e308",
        "1e-400",
        "2E-324",
        "-1.5e-0400",
        "0." + "0" * 400 + "1",
        "9" * 400,
        "9" * 400 + ".5",
    ],
)
def test_a_number_that_no_double_holds_is_refused(number):
    assert codes(f'{{"sample123": {number}, "sample456": 1}}'.encode()) == ["bad-number"]
