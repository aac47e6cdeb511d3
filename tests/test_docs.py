"""The manual's examples run, and its reference pages match the product."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import command_reference
import pytest

from sentpos import Corpus
from sentpos.queries.engine.catalog import built_in

ROOT = Path(__file__).parents[1]
PAGES = {path.stem: path.read_text(encoding="utf-8") for path in (ROOT / "docs").glob("*.md")}
BLOCK = re.compile(r'^```(sh|sql|python|csv)(?: title="(.*)")?\n((?s:.*?))^```$', re.M)


@pytest.mark.parametrize("page", sorted(name for name, text in PAGES.items() if BLOCK.search(text)))
def test_examples_run(page, cli, write, tmp_path, request):
    blocks = BLOCK.findall(PAGES[page])
    if any("cstnews.zip" in code for _, _, code in blocks):
        for path in request.getfixturevalue("data").iterdir():
            (tmp_path / path.name).symlink_to(path)
    for language, title, code in blocks:
        if title:
            write(title, code)
        elif language == "sql":
            assert Corpus(tmp_path / "sentpos.duckdb").sql(code).height > 0, code
        elif language == "python":
            subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
        else:
            for line in code.splitlines():
                program, *arguments = shlex.split(line)
                done = cli(*arguments)
                assert (program, done.returncode) == ("sentpos", 0), (line, done.stderr)


def test_the_command_reference_is_current():
    assert PAGES["commands"] == command_reference.reference()


def test_the_schema_page_matches_the_database(cstnews):
    listed = re.findall(r"(?m)^\| `(\w+)` \|.*\| (.*) \|$", PAGES["schema"])
    tables = set(cstnews.tables()["table"])
    assert {table for table, _ in listed} == tables
    for table, columns in listed:
        assert set(re.findall(r"`(\w+)`", columns)) <= set(cstnews.tables(table)["column"]), table
    for one, other in re.findall(r"(?m)^    (\w+) \S+ (\w+) :", PAGES["schema"]):
        assert {one, other} <= tables


def test_every_policy_is_described():
    assert all(f"| `{q.name}` |" in PAGES["policies"] for q in built_in() if q.kind == "policy")


def test_links_lead_somewhere():
    for path in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for target, anchor in re.findall(
            r"\]\((?!http)([^)#]*)#?([^)]*)\)", path.read_text(encoding="utf-8")
        ):
            file = path.parent / target if target else path
            assert file.exists(), (path.name, target)
            if anchor:
                assert re.search(
                    f"(?mi)^#+ {anchor.replace('-', '.')}$", file.read_text(encoding="utf-8")
                ), anchor
