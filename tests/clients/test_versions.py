"""The clients are released with the service, under its version."""

import re

import pytest

import deciban
from tests.support import ROOT

DECLARATIONS = {
    "python/pyproject.toml": r'^version = "(.*)"',
    "typescript/package.json": r'"version": "(.*)"',
    "typescript/package-lock.json": r'"deciban-client",\s+"version": "(.*)"',
    "java/pom.xml": r"^  <version>(.*)</version>",
    "java/README.md": r"deciban-client-(.*)\.jar",
    "dotnet/Deciban.Client.csproj": r"<Version>(.*)</Version>",
}


@pytest.mark.parametrize("file", DECLARATIONS)
def test_a_client_has_the_version_of_the_service(file):
    text = (ROOT / "clients" / file).read_text()
    assert set(re.findall(DECLARATIONS[file], text, re.MULTILINE)) == {deciban.__version__}
