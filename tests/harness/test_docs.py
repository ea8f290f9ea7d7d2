"""Run the code of the pages on plugins, as a reader would: save files, then type commands."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"
BLOCK = re.compile(r"```(\w+)\n(?:# (\S+\.\w+)\n)?(.*?)```", re.DOTALL)
PAGES = "".join((DOCS / name).read_text() for name in ("plugins.md", "hooks.md"))
FILES = {name: code for _, name, code in BLOCK.findall(PAGES) if name}
SECTIONS = {
    section.partition("\n")[0]: runnable
    for section in PAGES.split("\n## ")
    if (runnable := [b for b in BLOCK.findall(section) if b[0] in ("sh", "python") and not b[1]])
}
SHOWN = {
    "A trainer": [r"noise\[dim=50\] .*\d\ncbow .*\d", "0 failed, 0 skipped"],
    "A task": [r"odd-one-out(?s:.*)\nnoise .*\d\ncbow .*\d", "0 failed, 0 skipped"],
    "In a notebook": [r"word-length .*\d\ncbow .*\d"],
    "A package": [r"\b6 passed", r"noise .*\d\ncbow .*\d"],
    "A new kind": [r"spellers on wiki-sample(?s:.*)\nnearest +\d", "0 failed, 0 skipped"],
    "An outside program": [r"\nawk +-?0\.\d"],
    "A report format": [r'^\{"trainer": "cbow".*\}\n\{'],
    "An executor": [r"\ncbow +0\.\d"],
}


@pytest.mark.parametrize("name", ["noise.py", "odd.py"])
def test_a_first_plugin_takes_15_lines(name):
    assert len(FILES[name].splitlines()) <= 15


@pytest.mark.parametrize("section", SECTIONS)
def test_section(tmp_path, section):
    for name, code in FILES.items():
        (tmp_path / name).write_text(code)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    output = ""
    for language, _, code in SECTIONS[section]:
        if "pip install" in code and not os.environ.get("WORDBENCH_TEST_INSTALL"):
            pytest.skip("it installs a package: .ci/package runs it in an environment of its own")
        command = ["sh", "-ec", code] if language == "sh" else [sys.executable, "-c", code]
        done = subprocess.run(
            command, cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        output += done.stdout
    for pattern in SHOWN[section]:
        assert re.search(pattern, output), output
