"""The examples in the clients' READMEs and the recipes, run as they are printed."""

import os
import re
import subprocess
import sys

import pytest

from tests.clients.harness import BUILT, KEY
from tests.support import ROOT

SHOWN = ["log10 LR 3.00", "sample 1 4.00", "unknown-state"]
EXAMPLES = {  # page, the block's language, what it must print
    "python": ("clients/python/README.md", "python", SHOWN),
    "python first call": ("docs/clients.md", "py", ["The likelihood ratio is 1,000."]),
    "typescript": ("clients/typescript/README.md", "js", SHOWN),
    "java": ("clients/java/README.md", "java", SHOWN),
    "dotnet": ("clients/dotnet/README.md", "csharp", [*SHOWN, '"valid":true']),
    "curl": ("docs/clients.md", "sh", ['"follows":true', '"hash_matches":true', "sample 1,ok,"]),
    "powershell": ("docs/clients.md", "powershell", ["log10 LR 3.00", "unknown-state: "]),
}


@pytest.mark.parametrize("name", EXAMPLES if BUILT else ["python", "python first call"])
def test_an_example_runs(name, live, tmp_path):
    page, language, shown = EXAMPLES[name]
    code = re.search(rf"^```{language}\b.*?\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)[1]
    script = tmp_path / ("example.ps1" if name == "powershell" else "example")
    script.write_text(code.replace("http://localhost:8000", live))
    (tmp_path / "schema").symlink_to(ROOT / "schema")
    settings = os.environ | {"DECIBAN_API_KEY": KEY, "PYTHONPATH": str(ROOT / "clients/python")}
    runner = BUILT / f"{name.split()[0]}-example" if BUILT else sys.executable
    done = subprocess.run([runner, script], cwd=tmp_path, env=settings, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert [text for text in shown if text not in done.stdout] == []
