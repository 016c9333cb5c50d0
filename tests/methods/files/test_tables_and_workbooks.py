"""Tables of counts and of several populations, and files that come as workbooks or compressed."""

import datetime
import gzip
import io
import zipfile

import pytest
import xlsxwriter

import deciban
from deciban.basics.delimited import FileError
from deciban.methods.files.frequencies import read_frequencies
from deciban.methods.files.numbers import read_scores
from deciban.methods.files.profiles import read_profiles
from tests.methods.reference import lab_case
from tests.support import codes, errors, evaluate

TH01 = {"6": 0.2, "7": 0.3, "9.3": 0.5}
COUNTS = "Allele,TH01\n6,80\n7,120\n9.3,200\n"
BLOCKS = (
    "TH01\nAllele,South,North\n,250,200\n6,0.5,0.2\n7,0.5,0.3\n9.3,,0.5\nFGA\nAllele\n\n"
    '"Penta D"\nAllele,South\n,10\n9,1\nvWA\nAllele,North,South\n,100,250\n16,0.4,0.5\n17,0.6,0.5\n'
)
PEOPLE = [["Sample Name", "Marker", "Allele 1", "Allele 2"], [1001, "TH01", 6, 9.3]]
TABLE = [["Allele", "TH01"], [6, 0.2], [7, 0.3], [9.3, 0.5]]
LR = 1 / (2 * 0.2 * 0.5)


def match(**inputs):
    inputs = {"profile": {"data": "export", "sample": "1001"}, "frequencies": "table"} | inputs
    return lab_case("dna_match", "same", "unrelated", **inputs)


def workbook(**sheets):
    saved = io.BytesIO()
    with xlsxwriter.Workbook(saved, {"in_memory": True, "default_date_format": "d-mmm"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in rows.items() if isinstance(rows, dict) else enumerate(rows):
                sheet.write_row(number, 0, row)
    return saved.getvalue()


@pytest.mark.parametrize(
    ("text", "population"),
    [
        (COUNTS, None),
        (COUNTS + "Total,400\n", None),
        (COUNTS + "N,200\n", None),
        ("Locus,Allele,Count\nTH01,6,80\nTH01,7,120\nTH01,9.3,200\n", None),
        ("Pop,Locus,Allele,Count\nA,TH01,6,80\nA,TH01,7,120\nB,TH01,7,3\nA,TH01,9.3,200\n", "A"),
        ("Marker,Allele,LUS,BP,A,B\nTH01,6,6,170,1,80\nTH01,7,7,174,1,120\nTH01,9.3,6,185,1,200\nTH01,-100,,,0,0", "B"),
        ("Locus,6,7,9.3,N\nTH01,0.2,0.3,0.5,400\n", None),
        ("TH01\nAllele,Count,Frequency\n6,80,0.2\n7,120,0.3\n9.3,200,0.5\nN,,400\n", None),
        (BLOCKS, "North"),
        ("Downloaded today\n" + BLOCKS.replace("TH01\n", "TH01\nA remark\n"), "North"),
        (BLOCKS.replace(",", ";").replace(".", ","), "NORTH"),
    ],
)
def test_every_table_gives_the_same_frequencies_and_size(text, population):
    for data in (text.encode(), gzip.compress(text.encode())):
        assert read_frequencies(data, population).table["TH01"] == ("TH01", TH01, 400)


def test_each_block_has_its_own_columns_and_size():
    table, _, unused, populations = read_frequencies(BLOCKS.encode(), "North")
    assert list(table) == ["TH01", "VWA"]
    assert table["VWA"] == ("vWA", {"16": 0.4, "17": 0.6}, 200)
    assert populations == ["South", "North"]
    assert 'the population "South"; the loci "FGA" and "Penta D"' in unused[0].message


def test_counts_may_cover_only_some_of_the_alleles():
    assert read_frequencies(b"Allele,TH01\n6,80\nN,400\n", None).table["TH01"].frequencies == {"6": 0.2}


def test_a_total_that_stands_apart_is_named():
    table = "Allele,TH01,vWA,FGA\n6,80,,\n7,120,,\n9.3,200,,\n16,,1990,199\n17,,201,199\n"
    warning = read_frequencies(table.encode(), None).unused[-1]
    assert warning.may_matter
    assert '"vWA"' in warning.message


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Allele,TH01\n6,20\n7,30\n9.3,50\n", "counts or percentages"),
        ("Allele,TH01\n6,812\n7,790\n", "heights"),
        (COUNTS + "N,300\n", "sum to 400"),
        (COUNTS + "Size,400\n", '"Size" is no number of repeats'),
        (COUNTS.replace("80", "0.2"), "whole numbers"),
        ("ID,TH01,vWA\n5,6,16\n6,7,17\n7,8,18\n", "has the frequency"),
        ("Locus,Allele,Height\nTH01,6,900\n", "file of profiles"),
        ("SampleName;Marker;Allele1;Allele2\nA;FGA;;\n", "file of profiles"),
        ("Locus,Allele,Note\nTH01,6,rare\n", "not clear which"),
        (BLOCKS, '"South" and "North"'),
        (BLOCKS.replace("vWA\n", ""), "no line with the name"),
        (BLOCKS.replace("Allele,North,South\n", ""), 'follows "vWA"'),
        ("Gene;Copies\nabc;2\n", 'Line 1 holds "Gene" and "Copies"'),
    ],
)
def test_a_refusal_names_the_cause(text, cause):
    with pytest.raises(FileError, match=cause):
        read_frequencies(text.encode(), None)


@pytest.mark.parametrize(
    ("allele", "cause"), [("7b", "sequence"), ("CE7_AATG[7]", "sequence"), ("09-Mar", "date"), ("weak", "no result")]
)
def test_a_call_that_is_no_number_is_refused_for_what_it_is(allele, cause):
    case = match(profile={"TH01": ["6", allele]}, frequencies={"TH01": TH01}, minimum_frequency=0.01)
    assert cause in errors(case)[0]["message"]


@pytest.mark.parametrize("text", ['"","x"\n"1",2\n"2",-0.5\n', '"x"\n2\n-0.5\n', ",0\n0,2\n1,-0.5\n"])
def test_scores_as_r_and_pandas_save_them(text):
    assert read_scores(text.encode()).values == [2, -0.5]


def test_workbooks_give_the_same_answer():
    result = evaluate(match(), files={"export": workbook(Run=PEOPLE, Empty=[]), "table": workbook(Sheet1=TABLE)})
    assert result["questions"][0]["lr"] == pytest.approx(LR)
    assert not result["diagnostics"]


@pytest.mark.parametrize("people", [PEOPLE, [["Sample Name", "TH01", "TH01"], [1001, 6, 9.3]]])
@pytest.mark.parametrize(
    "table",
    [
        TABLE,
        [["", "TH01"], *TABLE[1:]],
        [["Locus", 6, 7, 9.3], ["TH01", 0.2, 0.3, 0.5]],
        [["Locus", "Allele", "North"], *(["TH01", *row] for row in TABLE[1:])],
    ],
)
def test_one_workbook_may_hold_both_and_its_other_sheets_are_named(people, table):
    book = workbook(Notes=[["Typed twice"]], Table=table, People=people)
    result = evaluate(match(), files={"export": book, "table": book})
    assert result["questions"][0]["lr"] == pytest.approx(LR)
    assert codes(result["diagnostics"]) == ["passed-over"] * 2
    assert all('takes nothing from the sheets "Notes"' in diagnostic["message"] for diagnostic in result["diagnostics"])


def test_a_sheet_that_speaks_of_dna_but_is_not_understood_is_warned_of():
    files = {"export": workbook(Run=PEOPLE, Rerun=[["TH01 of 1001 is 6 and 7"]]), "table": workbook(Table=TABLE)}
    assert codes(evaluate(match(), files=files)["diagnostics"]) == ["unread-data"]


def test_whole_percentages_are_not_taken_for_counts_when_one_locus_rounds_badly():
    with pytest.raises(FileError, match="counts or percentages"):
        read_frequencies(b"Allele,TH01,TPOX,CSF1PO\n6,20,30,30\n7,30,30,30\n8,50,41,35\n", None)


def test_a_sheet_may_be_a_population():
    files = {"export": workbook(Run=PEOPLE), "table": workbook(South=[TABLE[0], [6, 0.5], [9.3, 0.5]], North=TABLE)}
    assert evaluate(match(population="North"), files=files)["questions"][0]["lr"] == pytest.approx(LR)
    assert '"South" and "North"' in errors(match(), files=files)[0]["message"]


def test_a_faulty_sheet_is_not_passed_over_for_a_sound_one():
    with pytest.raises(FileError, match='"Old" and "New"'):
        read_profiles(workbook(Old=PEOPLE, New=[*PEOPLE, [1002, "", 6, 7]]))


def test_a_fault_is_placed_at_its_row():
    with pytest.raises(FileError, match="spreadsheet has changed") as refusal:
        read_frequencies(workbook(A={2: ["two\nlines"], 4: TABLE[0], 6: [datetime.date(2025, 3, 9), 0.5]}), None)
    assert refusal.value.line == 7


def test_a_number_in_a_workbook_is_never_in_doubt():
    assert read_scores(workbook(A=[["Score", "Note"], [1.234, "0,5"]])).values == [1.234]


def test_a_sheet_of_samples_may_be_a_workbook():
    case = {
        "schema_version": "1.1",
        "nodes": [{"id": "source"}, {"id": "test", "parents": ["source"], "table": [[0.9, 0.1], [0.1, 0.9]]}],
        "questions": [{"id": "source", "proposition": {"source": "true"}}],
    }
    answers = deciban.evaluate_sheet(case, workbook(A=[["id", "test"], ["S1", True]]))
    assert answers == deciban.evaluate_sheet(case, b"id,test\nS1,true\n")


def rewritten(book, old, new):
    saved = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(book)) as source, zipfile.ZipFile(saved, "w") as copy:
        for name in source.namelist():
            copy.writestr(name, source.read(name).replace(old, new))
    return saved.getvalue()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (workbook(A={0: PEOPLE[0], 1_000_000: [None] * 16_000 + [1]}), "stray cells"),
        (rewritten(workbook(A=[PEOPLE[0], [1, "TH01", 6, "=3+4"]]), b"<v>0</v>", b"<v></v>"), "never worked out"),
        (rewritten(workbook(A={999_999: [1]}), b"</row>", b"<c><v>1</v></c>" * 16_000 + b"</row>"), "stray cells"),
        (workbook(A=PEOPLE)[:-40], "damaged"),
        (rewritten(workbook(A=PEOPLE), b"</sheetData>", b"<row"), "damaged"),
        (workbook(A=[]), "empty"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "old format"),
    ],
    ids=["far", "formula", "unplaced", "cut", "broken", "empty", "xls"],
)
def test_a_workbook_that_cannot_be_read_says_why(data, cause):
    with pytest.raises(FileError, match=cause):
        read_profiles(data)


@pytest.mark.corpus
def test_real_tables_give_the_figures_that_stand_in_them(corpus):
    folder = corpus / "reference" / "lab_files"
    austria = read_frequencies((folder / "strider_frequencies_2025.csv").read_bytes(), "Austria").table
    assert (austria["D2S1338"].frequencies["13"], austria["D2S1338"].alleles_counted) == (0.00226244, 2 * 221)
    assert "D5S818" not in austria
    counted = read_frequencies((folder / "likeltd_allele_counts.txt.gz").read_bytes(), "EA1").table["TH01"]
    assert counted.frequencies["9.3"] == 289 / (1 + 212 + 156 + 90 + 119 + 289 + 7)


@pytest.mark.parametrize(
    "text",
    [
        "Allele,6,7,9.3\nTH01,0.2,0.3,0.5\n",
        "Allele,TH01\n6,0.2\n6.999999999999999,0.3\n9.300000000000001,0.5\n",
        "Allele;TH01\n6;0,2\n7;0,3\n9,30000019;0,5\n",
        "Allele,TH01\n6,0.2\n7,0.3\n9.3,0.5\nHo,0.61\nHe,0.62\nPIC,0.55\nTPI,1.28\np-value,<0.05\n",
        "Allele,TH01\n6,80\n7,120\n9.3,200\nObserved heterozygosity,0.61\nMP,0.01\n",
    ],
)
def test_a_table_as_it_was_published(text):
    assert read_frequencies(text.encode(), None).table["TH01"].frequencies == pytest.approx(TH01)


def test_tables_side_by_side_are_refused_for_what_they_are():
    with pytest.raises(FileError, match="2 columns are headed Allele"):
        read_frequencies(b"TH01,,vWA,\nAllele,Frequency,Allele,Frequency\n6,1,16,1\n", None)
