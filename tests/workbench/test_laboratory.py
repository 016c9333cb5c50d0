"""A laboratory's files, from the drop to the download. The figures are illustrative."""

import io
import json
import re
import zipfile
from urllib.parse import urlsplit

import pytest
import xlsxwriter

import deciban
from tests.support import ROOT

pytestmark = pytest.mark.system

TRIO = """Sample Name,Marker,Allele 1,Allele 2
AF,AMEL,X,Y
AF,TH01,6,9.3
AF,vWA,17,
M,AMEL,X,X
M,TH01,7,7
M,vWA,16,18
<b>C,TH01,6,7
<b>C,vWA,16,17
Bystander,TH01,9.3,9.3
Bystander,vWA,18,18
"""
TABLE = "Allele,TH01,VWA\n6,0.2,\n7,0.45,\n9.3,0.35,\n16,,0.4\n17,,0.25\n18,,0.35\n"
FAMILY = {"Alleged relative": "AF", "Child": "<b>C", "Undisputed mother": "M"}
INDEX = "10"  # 0.5 / 0.2 at TH01, times 1 / 0.25 at vWA


def documented(page, name):
    return re.search(rf'title="{name}"\n(.*?)```', (ROOT / "docs" / page).read_text(encoding="utf-8"), re.DOTALL)[1]


def choose(bench, fields):
    for label, value in fields.items():
        bench.dialog.get_by_role("combobox", name=label, exact=True).select_option(value)


def test_a_trio_gives_its_index_loci_and_pedigree_and_goes_with_its_files(bench):
    bench.drop(trio_csv=TRIO)
    bench.expect(bench.dialog).to_contain_text("Add a table of allele frequencies.")
    bench.drop(tablé_csv=TABLE)
    bench.fill_in("Weigh the DNA", FAMILY)
    bench.shows(bench.lr, INDEX)
    working = bench.page.locator(".report [open]", has_text="What it means to the method")
    bench.expect(working.get_by_role("row", name=re.compile(r"TH01.*2\.5")).first).to_be_visible()
    bench.expect(working.locator("svg").first).to_contain_text("<b>C")
    assert bench.page.locator(".report b").count() == 0
    bench.shows(bench.page.locator("#files .line > :first-child"), ["trio.csv", "tablé.csv"])

    archive = zipfile.ZipFile(io.BytesIO(bench.download(form="zip")))
    files = {name: archive.read(name) for name in archive.namelist()}
    assert files["tablé.csv"] == TABLE.encode()
    assert deciban.evaluate(files.pop("trio.json"), files=files)["questions"][0]["lr"] == pytest.approx(10)
    standalone = bench.download(form="standalone")
    assert deciban.evaluate(standalone)["questions"][0]["lr"] == pytest.approx(10)
    assert b"Bystander" not in standalone

    bench.press("Change who is who, or a setting…")
    bench.fill_in("Weigh the DNA", {"Undisputed mother": "", "Prior probability": "50%"})
    bench.shows(bench.lr, "2.5")  # 1 / (4 * 0.2), times 1 / (2 * 0.25)
    bench.shows(bench.posterior, "71%")


def test_swapped_samples_are_refused_at_the_form_until_they_are_mended_or_confirmed(bench):
    workbook = io.BytesIO()
    with xlsxwriter.Workbook(workbook) as book:
        for text in (TRIO, TABLE):
            sheet = book.add_worksheet()
            for at, line in enumerate(text.splitlines()):
                sheet.write_row(at, 0, line.split(","))
    bench.drop(week_xlsx=workbook.getvalue())
    choose(bench, FAMILY | {"Alleged relative": "M", "Undisputed mother": "AF"})
    bench.press("Weigh the DNA")
    bench.expect(bench.dialog.get_by_role("alert")).to_contain_text("Y chromosome")
    go_on = bench.dialog.get_by_label("Go on in spite of this?")
    go_on.select_option("yes")
    choose(bench, {"Alleged relative": "Bystander"})
    bench.expect(go_on).to_have_count(0)  # it was given for other people
    bench.fill_in("Weigh the DNA", {"Alleged relative": "M"})
    bench.expect(bench.page.locator(".report-statement")).to_contain_text("Y chromosome")
    assert bench.case()["findings"][0]["inputs"]["confirmed"] == ["sex"]


def test_a_mixture_needs_its_threshold_and_shows_its_peaks(bench):
    files = {name: documented("peak-heights.md", name) for name in ("trace.csv", "people.csv", "frequencies.csv")}
    bench.drop(**files)
    bench.dialog.get_by_role("checkbox", name="Sleeve").first.check()
    choose(bench, {"Suspect": "Suspect", "Contributors in all": "2"})
    bench.dialog.get_by_role("checkbox", name="Victim").last.check()
    assert bench.dialog.get_by_label("Threshold").evaluate("field => field.validity.valueMissing")
    bench.dialog.get_by_label("Threshold").fill("50")
    bench.press("Weigh the DNA")
    bench.expect(bench.dialog.get_by_role("alert")).to_contain_text("Fill in “Kit”, or set “Degradation” to None.")

    posted = []
    bench.page.route("**/v1/*", lambda route: (posted.append(urlsplit(route.request.url).path), route.continue_()))
    bench.fill_in("Weigh the DNA", {"Kit": "NGM"})
    bench.expect(bench.page.locator(".report [open] svg").first).to_contain_text("D3S1358")
    bench.page.wait_for_timeout(500)  # past the pause after which a case is reviewed
    assert posted == ["/v1/evaluate", "/v1/report"]  # each of which fits the mixture
    finding = bench.case()["findings"][0]
    assert (finding["method"], finding["inputs"]["threshold"]) == ("dna_peaks", 50)
    assert list(finding["hypotheses"].values()) == [
        {"known_contributors": ["Victim", "Suspect"], "n_unknown": 0},
        {"known_contributors": ["Victim"], "n_unknown": 1},
    ]


def test_a_case_gets_the_files_that_it_names_later(bench):
    bench.open(json.loads(documented("laboratory.md", "match.json")))
    bench.drop(trio_csv=documented("laboratory.md", "trio.csv"))
    with bench.page.expect_file_chooser() as chooser:
        bench.press("Add files")
    chooser.value.set_files({"name": "synthetic.csv", "mimeType": "text/csv", "buffer": TABLE.encode()})
    bench.shows(bench.lr, "28")  # 1 / (2 * 0.2 * 0.45 * 2 * 0.4 * 0.25)
    bench.press("Remove trio.csv")
    bench.expect(bench.page.locator("#diagnostics")).to_contain_text("unknown-data")


def test_a_refused_case_can_go_on_from_the_laboratory_view(bench):
    case = json.loads(documented("kinship.md", "incest.json"))
    case["findings"][0]["inputs"]["genotypes"]["M"]["AMEL"] = ["X", "Y"]
    bench.drop(over_json={"schema_version": "1.1", "network": "incest.json"}, incest_json=case)
    bench.fill_in("Open", {"Model": "over.json"})
    bench.press("Laboratory")
    bench.press("I have looked into it: answer with a warning")
    bench.press("Copy it")
    bench.shows(bench.lr, "3")
    bench.expect(bench.page.locator(".report-statement")).to_contain_text("Y chromosome")


def test_a_submitted_model_is_varied_and_compared(bench):
    review = json.loads(documented("reviewing.md", "review.json"))
    bench.drop(review_json=review, crown_net=documented("reviewing.md", "crown.net"))
    bench.press("Review")
    report = bench.page.locator(".report")
    bench.expect(report).to_contain_text(re.compile(r"1\.8\sbillion to 34\sbillion"))
    bench.type("Factor, as a number", "1")
    bench.press("Give a probability a range…")
    bench.fill_in("Save", {"Node": "witness", "Given that": "no", "Lowest": "5%", "Highest": "0.4"})
    bench.expect(report).to_contain_text(re.compile(r"2\sbillion to 16\sbillion"))  # a billion times 0.8 / each end

    defence = documented("reviewing.md", "defence.net").replace("witness", "neighbour")
    with bench.page.expect_file_chooser() as chooser:
        bench.press("Compare with a second model…")
    chooser.value.set_files({"name": "crown.net", "mimeType": "text/plain", "buffer": defence.encode()})
    bench.press("Pair the nodes…")
    bench.fill_in("Save", {"The neighbour picks him out": "neighbour"})
    bench.expect(report).to_contain_text("gives a likelihood ratio of about 2,000")
    bench.expect(report.locator("[open]", has_text="The two networks").locator("svg").first).to_be_visible()


def test_adams_asks_about_each_item_in_words_and_keeps_the_answers(bench, example):
    bench.open(example("adams"))
    bench.press("Questionnaire")
    answers = bench.page.locator(".questions .line strong")
    bench.shows(answers, ["10%", "90%", "25%", "50%", "1 in 200 million", "1 in 200,000"])
    fields = bench.page.locator(".questions input:not([type])")
    assert not any("e-" in field.input_value() for field in fields.all())
    bench.type("Prior probability, as a number", "1 in 1,000")
    bench.press("New")
    bench.press("Keep it open")
    bench.type("The chance that Adams would have such an alibi if he were the attacker, as a number", "5%")
    bench.shows(bench.page.locator("#your-lr"), "2.2 million")  # 200 million, times 1/9, times 5/50
    bench.press("Report on my figures…")
    bench.dialog.get_by_label("Format").select_option("html")
    assert re.search(r"2\.2\smillion", bench.download("Download").decode())
