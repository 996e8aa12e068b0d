"""The manual's examples run, and its reference and links are true."""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest

from fourfold.cli import run

ROOT = Path(__file__).parents[1]
ENTER = "cd fourfold-demo"
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    )


def examples(page):
    """Commands on the demo's files or on none, and Python blocks that begin with their imports."""
    lines = [
        line for block in blocks(page, "sh") for line in block.replace("\\\n", " ").splitlines()
    ]
    runnable = r"fourfold (counts|explain|\w+ fourfold-demo/)"
    if ENTER in lines:
        runnable = "fourfold (?!demo)"
    commands = [shlex.split(line, comments=True)[1:] for line in lines if re.match(runnable, line)]
    programs = [
        block
        for block in blocks(page, "python")
        if re.match(r"(import|from) fourfold\b(?!\.models)", block)
    ]
    return commands, programs


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual") / "fourfold-demo"
    assert run(["demo", "--out", str(folder)]) == 0
    return folder


@pytest.mark.xdist_group("manual")
@pytest.mark.parametrize("page", [p for p in PAGES if any(examples(p))], ids=lambda page: page.name)
def test_examples_run(page, demo, tmp_path, monkeypatch):
    shutil.copytree(demo, tmp_path / demo.name)
    monkeypatch.chdir(tmp_path / demo.name if ENTER in page.read_text("utf-8") else tmp_path)
    commands, programs = examples(page)
    for command in commands:
        assert run(command) == 0, command
    for program in programs:
        exec(program, {})


def test_the_generated_reference_is_current():
    generator = runpy.run_path(ROOT / "docs" / "generate.py")
    written = generator["REFERENCE"].read_text(encoding="utf-8")
    assert written == generator["regenerated"](), "run: python docs/generate.py"


def test_the_reference_lists_every_finding_and_no_other():
    source = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "src").rglob("*.py"))
    made = re.findall(r'Finding\(\s*"([a-z-]+)"(?: if \w+ else "([a-z-]+)")?', source)
    section = (
        (ROOT / "docs" / "reference.md").read_text(encoding="utf-8").partition("## Findings")[2]
    )
    listed = {
        code
        for row in section.splitlines()
        if row.startswith("| `")
        for code in re.findall("`(.+?)`", row.split("|")[1])
    }
    assert listed == {code for codes in made for code in codes if code}


@every_page
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(
        r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")
    ):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.+)", linked.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings}
