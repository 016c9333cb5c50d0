import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from deciban.cli import main
from tests.operations.batches import week

TRIO = "--alleged Adam --child Cleo --mother Mina"
QUESTION = "father versus unrelated"


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, content in (week.FILES | {"queue.csv": week.SHEET.encode()}).items():
        Path(name).write_bytes(content)


def kinship(arguments, exit_code=0):
    run = CliRunner().invoke(main, ["kinship", "week.csv", *arguments.split()])
    assert run.exit_code == exit_code, run.output
    return run


def test_settings_name_the_table_and_a_prior_gives_a_posterior():
    [answer] = json.loads(kinship(f"--settings lab.json {TRIO} --prior 0.2 --json").stdout)["questions"]
    assert answer["posterior"] == pytest.approx(0.2 * week.FIRST / (0.2 * week.FIRST + 0.8))


def test_several_populations_give_one_table():
    rows = week.table(kinship(f"table.csv {TRIO} --population North --population South").stdout_bytes)
    assert week.ratios(rows, QUESTION) == pytest.approx([week.FIRST, week.FIRST_IN_SOUTH])


def test_several_tables_give_one_table():
    Path("a.csv").write_text("Allele,TH01\n6,0.25\n7,0.5\n9.3,0.25\n")
    Path("b.csv").write_text("Allele,TH01\n6,0.5\n7,0.25\n9.3,0.25\n")
    assert week.ratios(week.table(kinship(f"a.csv b.csv {TRIO}").stdout_bytes), QUESTION) == pytest.approx([2, 1])


def test_a_sheet_is_filed_and_never_over_an_earlier_run():
    arguments = "--settings lab.json --families queue.csv --folder out --filing html --customer Court-{id}"
    assert week.ratios(week.table(kinship(arguments).stdout_bytes), QUESTION) == pytest.approx(
        [week.FIRST, week.SECOND]
    )
    assert "Court-F2" in Path("out/F2.html").read_text()
    assert CliRunner().invoke(main, ["verify", "out/F2.case.json", "out/F2.result.json"]).exit_code == 0
    assert "already holds files" in kinship(arguments, 2).output


def test_a_report_has_its_particulars():
    kinship(f"--settings lab.json {TRIO} --report r.html --reference P-17 --author-role Geneticist --date received=May")
    assert all(text in Path("r.html").read_text() for text in ("P-17", "Geneticist", "May"))


def test_options_by_name_reach_the_finding():
    options = "--mutation equal --rate TH01=0.01 --linkage vWA,D12S391=0.1 --drop-out Cleo=0.2 --case"
    inputs = json.loads(kinship(f"table.csv {TRIO} {options}").stdout)["findings"][0]["inputs"]
    assert inputs["mutation"] == {"model": "equal", "rate": {"TH01": 0.01}}
    assert inputs["linkage"] == [{"loci": ["vWA", "D12S391"], "recombination": 0.1}]
    assert inputs["drop_out"] == {"Cleo": 0.2}


@pytest.mark.parametrize("options", ["--families queue.csv --report r.pdf", f"{TRIO} -o r.pdf", "--child Cleo"])
def test_an_option_that_would_be_lost_is_refused(options):
    kinship(f"--settings lab.json {options}", 2)


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (f"table.csv {TRIO}", "Pick one with --population NAME."),
        (f"--settings lab.json {TRIO} --mutation stepwise --rate 0.002", "needs --range NUMBER and --rate2 NUMBER."),
        (f"few.csv {TRIO}", "state --minimum-frequency, or state --database-size N"),
        ("few.csv --families queue.csv", "state --minimum-frequency, or state --database-size N"),
    ],
)
def test_a_refusal_advises_options(arguments, advice):
    Path("few.csv").write_text("Allele,TH01\n7,0.5\n9.3,0.5\n")
    assert advice in kinship(arguments, 1).output


def test_the_option_that_a_failed_check_advises_lets_it_pass():
    rows = ["Adam,TH01,6,7", "Cleo,TH01,6,7", "Mina,TH01,7,7", "Mina,AMEL,X,Y"]
    Path("week.csv").write_text("\n".join(["Sample Name,Marker,Allele 1,Allele 2", *rows]))
    assert "add --confirmed sex." in kinship(f"--settings lab.json {TRIO}", 1).output
    assert '"sex" as confirmed.' in kinship(f"--settings lab.json {TRIO} --confirmed sex").output


def test_an_alleged_mother_is_not_weighed_as_the_father():
    Path("queue.csv").write_text("id,Alleged mother,child\n1,Mina,Cleo\n")
    arguments = "--settings lab.json --families queue.csv"
    assert "would be weighed as the child's father" in kinship(arguments, 1).output
    assert ",ok," in kinship(f"{arguments} --relationship mother").stdout
    Path("queue.csv").write_text("id,Alleged father,child\n1,Adam,Cleo\n")
    assert "would be weighed as the child's mother" in kinship(f"{arguments} --relationship mother", 1).output


def test_no_family_is_filed_under_the_names_of_another():
    kinship(f"--settings lab.json {TRIO} --reference Cleo --customer Mina --families queue.csv --folder out")
    filed = Path("out/F2.case.json").read_text()
    assert "Cleo" not in filed
    assert "Mina" not in filed
