"""How the report's page behaves, in real Chromium and Firefox."""

import csv
import json
import re
import shutil
import subprocess
import xml.etree.ElementTree as ET

import pytest
from conftest import BROWSERS, need
from helpers import drawn
from playwright.sync_api import expect

from sentpos import Corpus
from sentpos.study import curves as views
from sentpos.study import excerpt as sampling

HOSTILE = "</script><video src=x onerror=window.hacked=1><!-- {{7*7}}"
SYSTEM = "some-lab/A-Long-Model-Name-70B-Instruct-postedited"
MENUS = ("policy", "axis", "set", "by")
# The size of each text in the charts, in pixels as drawn.
LABELS = """[...document.querySelectorAll('.picture text')].filter((text) => text.textContent)
    .map((text) => parseFloat(text.getAttribute('font-size')) * Math.hypot(text.getScreenCTM().a, text.getScreenCTM().b))"""


@pytest.fixture(scope="module", params=list(BROWSERS))
def browser_name(request):
    return request.param


@pytest.fixture(scope="session")
def planted(tmp_path_factory):
    """240 documents of 30 sentences.

    The reference's first sentence draws on sentence 1, in every fourth document on 27 too, and in
    c0 also on 15. Its second has no source. The system draws on sentence 2, and in every second
    document on 27, but its summaries of the last 40 documents were not examined.
    """
    folder = tmp_path_factory.mktemp("planted")
    records, links = [], ["document_id,summary_set,summary_position,position"]
    for n in range(240):
        summaries = {"reference": f"Ship{n} sailed. Nobody knows why.", SYSTEM: f"Ship{n} left."}
        sentences = [
            f"Ship{n} passed buoy{i} slowly on its long way up the coast." for i in range(1, 31)
        ]
        records.append(
            {"id": f"c{n}", "category": "ab"[n % 2], "sentences": sentences, "summaries": summaries}
        )
        links += [f"c{n},reference,1,{i}" for i in [1] + [27] * (n % 4 == 0) + [15] * (n == 0)]
        links += [f"c{n},{SYSTEM},1,{i}" for i in [2] + [27] * (n % 2 == 0) if n < 200]
    (folder / "ships.jsonl").write_text("\n".join(map(json.dumps, records)))
    (folder / "links.csv").write_text("\n".join(links))
    corpus = Corpus(folder / "db.duckdb").load(folder / "ships.jsonl", language="en")
    return corpus.add_links(folder / "links.csv").report(folder / "r.html")


@pytest.fixture(scope="session")
def report(sample, tmp_path_factory):
    return sample.report(tmp_path_factory.mktemp("report") / "r.html")


@pytest.fixture(scope="session")
def news(cstnews, tmp_path_factory):
    return cstnews.report(tmp_path_factory.mktemp("news") / "r.html")


def table(page):
    return [row.split("\t") for row in page.locator("#positions tbody tr").all_inner_texts()]


def choose(page, **choices):
    for menu, value in choices.items():
        page.select_option(f"#{menu}", value)
    drawn(page)


def menus(page):
    return [page.input_value(f"#{menu}") for menu in MENUS]


def points(page):
    return page.locator("#curve .mark-symbol.role-mark path")


def click_beside(page, point, right=2, down=0):
    point.scroll_into_view_if_needed()
    box = point.bounding_box()
    page.mouse.click(box["x"] + box["width"] + right, box["y"] + box["height"] / 2 + down)


def test_a_click_beside_a_point_chooses_and_marks_it(planted, visit):
    with visit(planted) as page:
        for position, down, mean in ((27, 0, "0.25"), (26, -60, "0"), (28, 0, "0")):
            click_beside(page, points(page).nth(position - 1), down=down)
            expect(page.locator("#chosen")).to_have_text(
                f"Position {position}: mean {mean}, n = 240"
            )
            marks = points(page).evaluate_all(
                "all => all.map(p => getComputedStyle(p).strokeWidth)"
            )
            assert [i for i, width in enumerate(marks, 1) if width == "6px"] == [position]
            expect(page.locator("#positions [aria-pressed=true]")).to_have_text(str(position))


def test_the_address_holds_the_view_through_sections_reload_and_history(planted, visit):
    def shows(name, heading):
        expect(page.locator("#set")).to_have_value(name)
        expect(page.locator("#curve .caption")).to_contain_text(f"{name} summaries")
        expect(page.locator("#chosen")).to_have_text(heading)

    with visit(planted) as page:
        choose(page, axis="from-end")
        page.locator("#positions button").nth(3).click()
        choose(page, set=SYSTEM)
        page.locator("nav").get_by_text("Corpus").click()
        expect(page.locator("#corpus h2")).to_be_in_viewport()
        page.reload()
        shows(SYSTEM, "Position 4: mean 0.5, n = 200")
        page.evaluate("history.go(-2)")
        shows("reference", "Position 4: mean 0.25, n = 240")
        page.evaluate("history.forward()")
        shows(SYSTEM, "Position 4: mean 0.5, n = 200")
        choose(page, **{"cluster-choice": "c4", "second": "reference"})
        page.locator(".sentence").first.click()
        shared = page.evaluate("location.hash")
    with visit(planted, shared) as page:
        shows(SYSTEM, "Position 4: mean 0.5, n = 200")
        assert menus(page) == ["aligned-once", "from-end", SYSTEM, ""]
        expect(page.locator(".sentence[aria-pressed=true]")).to_contain_text("Ship4 left.")
        expect(page.locator(".column h3")).to_have_text([SYSTEM, "reference", "c4"])
        expect(page.locator("#cluster h2")).to_be_in_viewport()
        expect(page.locator("#missing")).to_be_hidden()


def test_an_address_that_the_page_lacks_falls_back_and_says_so(planted, visit):
    stale = "#set=gone&policy=__proto__&axis=from-end&position=99&cluster=%&sentence=c1:1"
    with visit(planted, stale) as page:
        assert menus(page) == ["aligned-once", "from-end", "reference", ""]
        for part in ("set “gone”", "policy “__proto__”", "position “99”", "cluster “%”", "c1:1"):
            expect(page.locator("#missing")).to_contain_text(part)
        page.evaluate("location.hash = '#ranked'")
        expect(page.locator("#missing")).to_be_hidden()
        expect(page.locator("#axis")).to_have_value("absolute")
        expect(page.locator("#ranked h2")).to_be_in_viewport()


def test_the_list_follows_the_menus_and_holds_every_sentence(planted, visit):
    def listed():
        return page.locator("#listed > li").count(), page.locator("#listed > li:has(li)").count()

    with visit(planted, "#position=27") as page:
        assert listed() == (240, 60)
        assert page.locator("#listed strong").all_inner_texts()[:5] == [
            f" scores {score}" for score in (1, 0, 0, 0, 1)
        ]
        choose(page, set=SYSTEM)
        assert listed() == (200, 100)
        expect(page.locator("#curve .caption")).to_contain_text("cover 200 of the 240 summaries")
        expect(page.locator("#curve .role-axis-title").first).to_contain_text("aligned")
        choose(page, by="category")
        expect(page.locator("#chosen")).to_have_text("Position 27, a: mean 1, n = 100")
        choose(page, by="", policy="words")  # the ship's name
        expect(page.locator("#chosen")).to_have_text("Position 27: mean 1, n = 240")
        choose(page, axis="normalized")
        expect(page.locator("#curve svg")).to_contain_text("Position in the document, from 0 to 1")
        assert listed() == (0, 0)
        page.locator("#positions button").first.click()
        expect(page.locator("#chosen")).to_have_text("Position 0.1: mean 1, n = 240")
        expect(page.locator("#explanation")).to_contain_text("720 sentences of 240 documents")
        expect(page.locator("#explanation")).to_contain_text("n counts documents, and each gives")


def test_every_source_of_a_summary_sentence_is_named_and_reachable(planted, visit):
    with visit(planted, "#cluster=c0&section=cluster") as page:
        page.locator(".sentence").first.click()
        names = page.locator("#partners button")
        expect(names).to_have_text([f"c0, sentence {position}" for position in (1, 15, 27)])
        expect(page.locator("#partners")).to_contain_text("buoy15")
        expect(page.locator(".sentence.marked").nth(1)).to_be_in_viewport()
        names.last.click()
        expect(page.locator(".sentence:focus")).to_contain_text("buoy27")
        expect(page.locator(".sentence:focus")).to_be_in_viewport()
        expect(page.locator(".column h3").last).to_be_in_viewport()
        choose(page, second=SYSTEM)
        expect(page.locator(".sentence", has_text="buoy27")).to_contain_text("← S1, T1")
        choose(page, **{"cluster-choice": "c239"})
        tags = page.locator(".sentence .tag").all_inner_texts()[:3]
        assert [tag.strip() for tag in tags] == ["→\xa01 source", "no source found", "not examined"]


def test_the_bump_at_27_can_be_traced(cstnews, news, visit):
    assert news.stat().st_size < 5_000_000
    with visit(news) as page:
        expect(page.locator("#text-notice")).not_to_contain_text("sample")
        points(page).nth(26).click()
        expect(page.locator("#chosen")).to_have_text("Position 27: mean 0.455, n = 11")
        assert page.locator("#listed > li").count() == 11
        assert page.locator("#listed > li:has(li)").count() == 5
        page.locator("#listed > li:has(li) button").first.click()
        expect(page.locator("#partners em").first).to_contain_text(re.compile(r"wording \(\w+\); "))
        choose(page, set="cstsumm", by="rst_nuclearity")
        expect(page.locator("#curve .signature")).to_have_text(
            str(cstnews.run("aligned-once", summaries="cstsumm", by="rst_nuclearity").signature)
        )
        choose(page, policy="words", set="reference", by="")
        expect(page.locator("#curve svg")).to_contain_text("Shared words per sentence")
        expect(page.locator("#curve svg")).to_contain_text("band cut at")
        expect(page.locator("#ranked")).to_contain_text(
            "on the absolute axis, for reference summaries with manual links. This table does not follow"
        )


def test_the_menus_offer_only_views_that_the_page_has(news, visit):
    with visit(news) as page:
        for start in ({}, {"set": "further-extracts"}, {"by": "rst_nuclearity"}):
            choose(page, **start)
            wrong = page.evaluate(
                """(menus) => menus.flatMap((id) => {
                    const menu = document.getElementById(id), before = menu.value;
                    const values = () => menus.map((id) => document.getElementById(id).value).join();
                    const fails = (value) => {
                        menu.value = value;
                        const wanted = values();
                        menu.dispatchEvent(new Event('change'));
                        return values() !== wanted || !document.getElementById('missing').hidden;
                    };
                    const offered = [...menu.options].filter((option) => !option.disabled);
                    return [...offered.slice(-2).map((option) => option.value), before].filter(fails);
                })""",
                MENUS,
            )
            assert wrong == []
        assert page.locator("#axis option:disabled").count() > 0
        expect(page.locator("#left-out")).to_be_visible()


@pytest.mark.parametrize(
    ("policy", "axis", "by", "name"),
    [
        ("aligned-once", "absolute", "", "aligned-once_absolute_reference_model-labelled"),
        ("words", "normalized", "source", "words_normalized_reference_by-source"),
        ("aligned-all", "paragraph-sentence", "category", "reference_model-labelled_by-category"),
        ("keywords", "from-end", "", "keywords_from-end_reference"),
    ],
)
def test_each_view_equals_run_and_its_sql_gives_it(policy, axis, by, name, sample, report, visit):
    expected = sample.run(policy, axis=axis, by=by or None)
    with visit(report) as page:
        choose(page, policy=policy, axis=axis, by=by)
        expect(page.locator("#curve .signature")).to_have_text(str(expected.signature))
        assert sample.sql(page.locator("#curve pre").text_content()).rows() == expected.rows()
        # In Firefox, Playwright misses the download of a blob unless another kind came first.
        for label, start in (("PNG", b"\x89PNG"), ("SVG", b"<svg"), ("CSV", b'"')):
            with page.expect_download() as download:
                page.locator("#curve").get_by_role("button", name=f"Download {label}").click()
            assert download.value.path().read_bytes().startswith(start)
            assert download.value.suggested_filename.endswith(f"_{name}.{label.lower()}")
        found = list(csv.DictReader(download.value.path().read_text().splitlines()))
        by_place = {
            (row.get(by), str(row["position"]).removesuffix(".0")): row
            for row in expected.to_dicts()
        }
        assert len(found) == len(by_place) == len(table(page))
        for row in found:
            for column in ("n", "mean", "low", "high", "rank"):
                assert float(row[column] or 0) == pytest.approx(
                    by_place[row.get(by), row["position"]][column] or 0, abs=1e-6
                )


def test_the_copied_sql_runs_as_its_hint_says(planted, visit, cli, write):
    with visit(planted) as page:
        page.locator("#curve summary").click()
        page.locator("#curve").get_by_role("button", name="Copy SQL").click()
        expect(page.locator("#curve [role=status]")).to_have_text("Copied.")
        page.evaluate("document.body.append(document.createElement('textarea'))")
        page.locator("textarea").press("ControlOrMeta+v")
        expect(page.locator("textarea")).to_have_value(re.compile("set variable"))
        write("query.sql", page.input_value("textarea"))
        _, *hint = page.locator("#curve .command").inner_text().split()
    hint[hint.index("FILE")] = planted.with_name("db.duckdb")
    rows = list(csv.DictReader(cli(*hint, "--format", "csv").stdout.splitlines()))
    assert (rows[26]["position"], rows[26]["n"], float(rows[26]["mean"])) == ("27", "240", 0.25)


def test_a_few_keys_lead_to_position_27_and_its_links(planted, visit):
    with visit(planted) as page:
        page.locator("nav").get_by_text("Explorer").press("Enter")
        for key in ["Tab"] * 9 + ["End"] + ["ArrowUp"] * 3:
            page.keyboard.press(key)
        expect(page.locator("#chosen")).to_contain_text("Position 27:")
        for key in ("Tab", "Enter"):
            page.keyboard.press(key)
        marked = page.locator(".sentence.marked")
        expect(marked).to_contain_text(["S1 Ship0 sailed.", "27 Ship0 passed buoy27"])
        page.evaluate("history.go(-2)")  # the arrow keys made one step
        expect(page.locator("#chosen")).to_be_empty()
        assert "section=explorer" in page.evaluate("location.hash")


def test_figures_are_numbered_and_a_cell_of_the_heat_map_opens_its_sentence(report, visit):
    with visit(report) as page:
        count = page.locator("figure").count()
        numbers = [text.split(". ")[0] for text in page.locator(".caption").all_inner_texts()]
        assert count > 5 and numbers == [f"Figure {n + 1}" for n in range(count)]
        cells = page.locator("#heat .mark-rect.role-mark path")
        assert cells.count() == 179
        cells.nth(1).click()
        assert page.locator(".sentence.marked").all_inner_texts() == [
            "S2 Sixty residents were rescued by boat, and nobody was hurt. →\xa03 sources",
            "2 Firefighters carried 60 residents to safety by boat. ←\xa0S2",
        ]


@pytest.mark.parametrize("name", ["planted", "news"])
def test_the_page_fits_a_phone(name, request, visit):
    with visit(request.getfixturevalue(name), width=390) as page:
        click_beside(page, points(page).nth(26), right=0)
        expect(page.locator("#chosen")).to_contain_text("Position 27:")
        expect(page.locator("#listed > li").first).to_be_in_viewport()
        page.evaluate("document.querySelectorAll('details').forEach((one) => { one.open = true; })")
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        assert min(page.evaluate(LABELS)) >= 9.5
        page.set_viewport_size({"width": 1366, "height": 768})
        expect(page.locator("#curve")).to_have_attribute("data-size", "page")
        drawn(page)
        assert min(page.evaluate(LABELS)) >= 9.5


def test_print_keeps_every_column_in_legible_type(planted, browser_name, visit, tmp_path):
    program = need(shutil.which("pdftohtml"), "install poppler-utils")
    with visit(planted, "#section=findings") as page:
        unit = (
            "in" if browser_name == "firefox" else "cm"
        )  # Firefox takes Playwright's inches for cm
        page.pdf(path=tmp_path / "r.pdf", width=f"21{unit}", height=f"29.7{unit}")
        cells = page.locator("td:not(#positions *)").all_text_contents()
    command = [program, "-xml", "-i", "-stdout", "-zoom", "3", tmp_path / "r.pdf"]
    paper = ET.fromstring(subprocess.run(command, capture_output=True, check=True).stdout)
    assert float(paper.find("page").get("width")) / 3 == pytest.approx(595, abs=2)
    assert min(float(font.get("size")) for font in paper.iter("fontspec")) / 3 >= 7
    printed = "".join("".join(paper.itertext()).split())
    assert [
        word for cell in cells for word in re.findall(r"\d\.\d+", cell) if word not in printed
    ] == []


def test_corpus_text_stays_text_and_can_be_left_out(load, visit, tmp_path):
    records = [
        {
            "id": f"{HOSTILE}{n}",
            "title": f"Secret {HOSTILE}",
            "category": f"{HOSTILE}{n}",
            "sentences": [f"Secret rain {HOSTILE}", "Dry." + "." * n],
            "summaries": {"reference": f"Secret rain {HOSTILE}", HOSTILE: "Dry."},
        }
        for n in range(2)
    ]
    corpus = load(records, language="en").align()
    with visit(corpus.report(tmp_path / "r.html")) as page:
        choose(page, by="category")
        page.locator("#positions button").first.click()
        page.locator("#curve .mark-symbol.role-mark path").first.hover(force=True)
        expect(page.locator("#sentences")).to_contain_text(f"Secret rain {HOSTILE}")
        expect(page.locator("#text-notice")).to_contain_text("holds source text")
        assert page.locator("img, video").count() == 0
    with visit(
        corpus.save_chart(corpus.chart("words", by="category"), tmp_path / "c.html")
    ) as page:
        expect(page.locator("svg")).to_contain_text("</script>")
    with visit(corpus.report(tmp_path / "n.html", text=False)) as page:
        page.locator("#positions button").first.click()
        page.locator("#listed button").first.click()
        assert page.locator("#listed > li").count() == 2
        assert "Secret" not in page.evaluate("location.hash")
    assert "Secret" not in (tmp_path / "n.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("browser_name", ["chromium"], indirect=True)
def test_a_large_corpus_samples_its_text_but_not_its_numbers(sample, visit, tmp_path, monkeypatch):
    monkeypatch.setattr(sampling, "MOST_BYTES", 12_000)
    monkeypatch.setattr(views, "MOST_WORK", 0)
    path = sample.report(tmp_path / "r.html")
    monkeypatch.setattr(views, "SENTENCES_PER_QUERY", 1)
    assert path.read_bytes() == sample.report(tmp_path / "again.html").read_bytes()
    with visit(path) as page:
        expect(page.locator("#text-notice")).to_contain_text("of the 12 clusters (seed 1)")
        assert table(page)[0][1] == "27"
        offered = page.locator("#axis option").all_inner_texts()
        assert offered == ["absolute", "normalized"]
        page.locator("#positions button").first.click()
        expect(page.locator("#explanation")).to_contain_text("of its 12 clusters")


@pytest.mark.parametrize("browser_name", ["chromium"], indirect=True)
def test_a_report_without_links_shows_words(load, visit, tmp_path):
    with visit(
        load([{"text": "Rain fell.", "summary": "Rain."}]).report(tmp_path / "r.html")
    ) as page:
        assert table(page)[0][:3] == ["1", "1", "1"]
