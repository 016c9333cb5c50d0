"""Run the examples of every page, in a scratch folder that holds a copy of the standard.

A `python` block is executed. A `console` block's commands are run, and the lines under each must appear in
its output, in order; `...` stands for anything. A block with title="name" is saved as that file first.
"""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

import deciban
from tests.support import DECIBAN, ROOT, serving

PAGES = sorted([ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("schema/*.md")])
BLOCK = re.compile(r'^```(\w+)(?: title="([^"]+)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)")
ADDRESS = re.compile(r"http://(?:127\.0\.0\.1|localhost):8000")


@pytest.fixture(scope="module")
def service():
    with serving("--workers", "1") as (address, _):
        yield address


def run_console(block):
    path = f"{Path(DECIBAN).parent}{os.pathsep}{os.environ['PATH']}"
    for command, shown in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
        done = subprocess.run(
            command,
            shell=True,
            env=os.environ | {"PATH": path},
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        assert shown.strip() or done.returncode == 0, f"{command}\n{done.stdout}"
        rest = " ".join(done.stdout.split())
        for piece in re.split(r"\n|\.\.\.", shown):
            _, found, rest = rest.partition(" ".join(piece.split())) if piece.strip() else ("", True, rest)
            assert found, f"{command}\ndid not print\n{piece}\nbut\n{done.stdout}"


def runnable():
    for page in PAGES:
        if BLOCK.search(text := page.read_text()):
            yield pytest.param(page, id=page.name, marks=[pytest.mark.system] if "$ curl" in text else [])


@pytest.mark.parametrize("page", list(runnable()))
def test_examples_run(page, tmp_path, monkeypatch, request):
    shutil.copytree(ROOT / "schema", tmp_path / "schema")
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, title, block in BLOCK.findall(page.read_text()):
        if language in ("python", "console") and ADDRESS.search(block):
            block = ADDRESS.sub(request.getfixturevalue("service"), block)
        if title:
            Path(title).parent.mkdir(parents=True, exist_ok=True)
            Path(title).write_text(block)
        elif language == "python":
            exec(compile(block, page.name, "exec"), names)
        elif language == "console":
            run_console(block)
        elif language == "json" and block.startswith("{") and '"nodes": [' in block and '"schema_version"' in block:
            document = json.loads(block)
            verdict = deciban.validate(document.get("case", document))
            assert verdict["valid"], verdict["diagnostics"]


def prose(page):
    return BLOCK.sub("", page.read_text())


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    "page", [*PAGES, ROOT / "CHANGELOG.md", *ROOT.glob("clients/*/README.md")], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    for name, anchor in LINK.findall(prose(page)):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"
