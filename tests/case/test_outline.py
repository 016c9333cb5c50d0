"""A case that is long enough to have its tables read apart is held to Python's own JSON parser."""

import json
import random

import pytest

import deciban
from deciban.basics.json_text import without_tables
from deciban.case.outline import LEAST_BYTES_PER_FIELD, outline_of
from deciban.operations.submission import open_case

PADDING = b" " * 100 * LEAST_BYTES_PER_FIELD


def case_with(table, more=""):
    return f'{{"schema_version": "1.1", {more} "nodes": [{{"id": "a", "table": {table}}}]}}'.encode() + PADDING


def spelling(rng):
    digits = "".join(rng.choices("0123456789", k=rng.randint(1, 25)))
    whole = rng.choice(["0", "0", "1", "-0", "-3", str(rng.randrange(10 ** rng.randint(1, 25)))])
    fraction = rng.choice(["", f".{digits}", f".{digits[:8]}", f".000{digits[:13]}"])
    exponent = rng.choice(["", "", "", f"e-{rng.randrange(40)}", f"e-0{rng.randrange(9)}", "E-3", "e+2", "e5"])
    return whole + fraction + exponent


def test_every_spelling_of_a_number_gives_the_nearest_double():
    rng = random.Random(1)
    rows = [[spelling(rng) for _ in range(5)] for _ in range(1000)]
    text = "[" + ",\r\n\t".join("[ " + " , ".join(row) + " ]" for row in rows) + "]"
    assert outline_of(case_with(text)).tables[0].rows == [[float(cell) for cell in row] for row in rows]


def test_only_the_plain_tables_of_nodes_are_kept_apart():
    decoy = {"table": [[0.25, 0.75]]}
    case = {
        "schema_version": "1.1",
        "extensions": {"nodes": decoy, "more": {"nodes": [decoy]}},
        "nodes": [
            {"id": "table", "label": '"table": [[1, 0]] \\', "extensions": decoy, "table": [["p", "1 - p"]]},
            {"id": "ragged", "table": [[0.5, 0.5], [1], [0.2, 0.3, 0.5]]},
            {"id": "named", "table": [{"probabilities": {"table": 1}}]},
            {"table": [[0.1, 0.9], [1 / 3, 2 / 3]], "id": "plain"},
        ],
    }
    data = json.dumps(case).encode() + PADDING
    assert {node: table.rows for node, table in outline_of(data).tables.items()} == {3: [[0.1, 0.9], [1 / 3, 2 / 3]]}
    assert open_case(data, None, {}).document == case


def test_a_damaged_case_is_read_as_the_whole_would_be_or_not_at_all():
    rng = random.Random(2)
    sound = b'{"nodes":[{"id":"a\\"","table":[[0.5,1e-3],[10,0.30000000000000004]]},{"table" : [ [1], [0] ]}],"b":[{}]}'
    read = 0
    for _ in range(20_000):
        data = bytearray(sound)
        for _ in range(rng.randint(1, 2)):
            at = rng.randint(0, len(data))
            data[at : at + rng.choice([0, 1, 1, 2, 200])] = rng.choices(b'[]{},:"\\ 01.e-+x', k=rng.randint(0, 2))
        if parts := without_tables(bytes(data)):
            read += 1
            document, grids = parts
            for position, (height, width, numbers) in grids.items():
                document["nodes"][position]["table"] = [numbers[row * width :][:width] for row in range(height)]
            assert document == json.loads(data), data
    assert read > 1000


@pytest.mark.parametrize(
    ("data", "code", "pointer"),
    [
        (case_with("[[1e-999, 1]]"), "bad-number", "/nodes/0/table/0/0"),
        (case_with("[[1, 0], [0, 1e999]]"), "bad-number", "/nodes/0/table/1/1"),
        (case_with("[[1.5, -0.5]]"), "bad-value", "/nodes/0/table/0/1"),
        (case_with("[[true, false]]"), "wrong-type", "/nodes/0/table/0/0"),
        (case_with('[[1, 0]], "table": [[0, 1]]'), "duplicate-key", "/nodes/0/table"),
        (case_with("[[1, 0]]", '"nodes": [{"id": "b", "table": [[0, 1]]}],'), "duplicate-key", "/nodes"),
    ],
    ids=["tiny", "vast", "negative", "boolean", "two tables", "two lists of nodes"],
)
def test_a_fault_keeps_its_place(data, code, pointer):
    first, *_ = deciban.validate(data)["diagnostics"]
    assert (first["code"], first["pointer"]) == (code, pointer)


@pytest.mark.parametrize("table", ["[]", "[[]]", "[[], []]", "[[1], []]", "[1]", "1", "[[[1]]]", "[[1], 1]", "null"])
def test_length_does_not_change_what_is_said_of_a_misshapen_table(table):
    long = case_with(table)
    assert deciban.validate(long)["diagnostics"] == deciban.validate(long.strip())["diagnostics"] != []
