import json
import os
import shutil
import subprocess
import sys
import zipfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from helpers import drawn
from hypothesis import HealthCheck, settings

from sentpos import Corpus
from sentpos.loader.options import SAMPLE

settings.register_profile(
    "quick",
    max_examples=60,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile("long", settings.get_profile("quick"), max_examples=1500)
settings.load_profile("quick")

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--disable-quic",
]

QUIET_FIREFOX = {
    "app.normandy.enabled": False,
    "app.update.enabled": False,
    "extensions.update.enabled": False,
    "network.captive-portal-service.enabled": False,
    "network.dns.disabled": True,
    "toolkit.telemetry.enabled": False,
    "toolkit.telemetry.unified": False,
}
BROWSERS = {  # the names of its program, and how Playwright starts it
    "chromium": (["chromium", "chromium-browser"], {"args": QUIET}),
    # This channel drives a stock Firefox, through WebDriver BiDi.
    "firefox": (
        ["firefox-esr", "firefox"],
        {"channel": "moz-firefox", "firefox_user_prefs": QUIET_FIREFOX},
    ),
}


def need(value, reason):
    """Skip without something that is not in the repository. CI has it all, so there that fails."""
    if not value:
        (pytest.fail if os.environ.get("SENTPOS_REQUIRE_ALL") else pytest.skip)(reason)
    return value


@pytest.fixture(scope="session")
def data():
    folder = os.environ.get("SENTPOS_DATA")
    return Path(need(folder, "set SENTPOS_DATA to the folder of real corpora")).resolve()


@pytest.fixture(scope="session")
def cstnews(data, tmp_path_factory):
    return (
        Corpus(tmp_path_factory.mktemp("cstnews") / "db.duckdb").load(data / "cstnews.zip").align()
    )


@pytest.fixture(scope="session")
def unpacked(data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("unpacked")
    with zipfile.ZipFile(data / "cstnews.zip") as archive:
        archive.extractall(folder)
    return folder / "CSTNews"


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    return Corpus(tmp_path_factory.mktemp("sample") / "db.duckdb").load(SAMPLE)


@pytest.fixture
def own(sample, tmp_path):
    """A copy of the sample that a test may change."""
    return Corpus(shutil.copy(sample.database.path, tmp_path / "sentpos.duckdb"))


@pytest.fixture
def cases(tmp_path, monkeypatch):
    """Work in a folder that holds a copy of the small invented files."""
    shutil.copytree(Path(__file__).with_name("cases"), tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return Corpus()


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, list):
            content = "".join(json.dumps(record) + "\n" for record in content)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def load(tmp_path, write):
    """Load records or files into a new database."""
    numbers = iter(range(10**6))

    def load(*sources, **options):
        paths = [write("records.jsonl", s) if isinstance(s, list) else s for s in sources]
        return Corpus(tmp_path / f"db{next(numbers)}.duckdb").load(*paths, **options)

    return load


@pytest.fixture
def cli(tmp_path):
    def cli(*arguments, **options):
        command = [sys.executable, "-m", "sentpos", *map(str, arguments)]
        return subprocess.run(
            command, cwd=tmp_path, capture_output=True, encoding="utf-8", **options
        )

    return cli


@pytest.fixture(scope="module")
def browser_name():
    """A module overrides this to run in other browsers."""
    return "chromium"


@pytest.fixture(scope="module")
def browser(browser_name):
    from playwright.sync_api import sync_playwright

    (programs, options), variable = BROWSERS[browser_name], f"SENTPOS_{browser_name.upper()}"
    found = os.environ.get(variable) or next(filter(None, map(shutil.which, programs)), None)
    path = need(found, f"put {browser_name} on the PATH, or set {variable}")
    with sync_playwright() as playwright:
        yield getattr(playwright, browser_name).launch(executable_path=path, **options)


@pytest.fixture
def visit(browser):
    """Open a page, and afterwards insist that it stayed offline and logged no error.

    The pages of one test are tabs of one browser.
    """
    context = browser.new_context(viewport={"width": 1366, "height": 768})

    @contextmanager
    def visit(path, address="", width=None):
        page, problems = context.new_page(), []
        if width:
            page.set_viewport_size({"width": width, "height": 768})
        page.on(
            "console", lambda message: message.type == "error" and problems.append(message.text)
        )
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on(
            "request",
            lambda r: r.url.startswith((path.as_uri(), "data:", "blob:")) or problems.append(r.url),
        )
        page.goto(path.as_uri() + address)
        drawn(page)
        yield page
        assert problems == [] and page.evaluate("window.hacked") is None
        page.close()

    yield visit
    context.close()
