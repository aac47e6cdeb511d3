"""The page, in real Chromium."""

import csv

import pytest
from playwright.sync_api import expect

from sentpos.study import curves as views
from sentpos.study import excerpt as sampling

HOSTILE = "</script><video src=x onerror=window.hacked=1><!-- {{7*7}}"


def table(page):
    return [row.split("\t") for row in page.locator("#positions tbody tr").all_inner_texts()]


def test_the_bump_at_27_can_be_traced(cstnews, visit, tmp_path):
    path = cstnews.report(tmp_path / "r.html")
    assert path.stat().st_size < 5_000_000
    with visit(path) as page:
        expect(page.locator("#text-notice")).not_to_contain_text("sample")
        assert page.locator("figure").count() == page.locator("figure .signature").count() > 10
        page.locator("#curve .mark-symbol.role-mark path").nth(26).click()
        expect(page.locator("#sentences h3")).to_have_text("Position 27: mean 0.455, n = 11")
        assert page.locator("#sentences ol > li").count() == 11
        assert page.locator("#sentences ol > li:has(li)").count() == 5
        page.select_option("#set", "cstsumm")
        page.select_option("#grouping", "rst_nuclearity")
        expect(page.locator("#curve .signature")).to_have_text(
            str(cstnews.run("aligned-once", summaries="cstsumm", by="rst_nuclearity").signature)
        )


@pytest.mark.parametrize(
    ("policy", "axis", "grouping"),
    [
        ("aligned-once", "absolute", ""),
        ("words", "normalized", "source"),
        ("aligned-all", "paragraph-sentence", "category"),
        ("keywords", "from-end", ""),
    ],
)
def test_each_view_equals_run_and_its_sql_gives_it(policy, axis, grouping, sample, visit, tmp_path):
    expected = sample.run(policy, axis=axis, by=grouping or None)
    with visit(sample.report(tmp_path / "r.html")) as page:
        for control, value in (("policy", policy), ("axis", axis), ("grouping", grouping)):
            page.select_option(f"#{control}", value)
        expect(page.locator("#curve .signature")).to_have_text(str(expected.signature))
        assert sample.sql(page.locator("#curve pre").text_content()).rows() == expected.rows()
        for label, start in (("SVG", b"<svg"), ("PNG", b"\x89PNG"), ("CSV", b'"')):
            with page.expect_download() as download:
                page.locator("#curve").get_by_role("button", name=f"Download {label}").click()
            assert download.value.path().read_bytes().startswith(start)
        found = list(csv.DictReader(download.value.path().read_text().splitlines()))
        by_place = {
            (row.get(grouping), str(row["position"]).removesuffix(".0")): row
            for row in expected.to_dicts()
        }
        assert len(found) == len(by_place) == len(table(page))
        for row in found:
            for name in ("n", "mean", "low", "high", "rank"):
                assert float(row[name] or 0) == pytest.approx(
                    by_place[row.get(grouping), row["position"]][name] or 0, abs=1e-6
                )


def test_the_keyboard_leads_from_a_position_to_its_links(sample, visit, tmp_path):
    with visit(sample.report(tmp_path / "r.html")) as page:
        page.locator("#positions button").first.focus()
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        expect(page.locator("#sentences h3")).to_contain_text("Position 2:")
        page.locator("#sentences button").first.focus()
        page.keyboard.press("Enter")
        assert page.locator(".sentence.marked").all_inner_texts() == [
            "S2 Sixty residents were rescued by boat, and nobody was hurt.",
            "2 Firefighters carried 60 residents to safety by boat. ← S2",
        ]
        assert page.locator("#heat .mark-rect.role-mark path").count() == 179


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
        page.select_option("#grouping", "category")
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
        assert page.locator("#sentences ol > li").count() == 2
    assert "Secret" not in (tmp_path / "n.html").read_text(encoding="utf-8")


def test_a_large_corpus_samples_its_text_but_not_its_numbers(sample, visit, tmp_path, monkeypatch):
    monkeypatch.setattr(sampling, "MOST_BYTES", 12_000)
    monkeypatch.setattr(views, "MOST_WORK", 0)
    path = sample.report(tmp_path / "r.html")
    monkeypatch.setattr(views, "SENTENCES_PER_QUERY", 1)
    assert path.read_bytes() == sample.report(tmp_path / "again.html").read_bytes()
    with visit(path) as page:
        expect(page.locator("#text-notice")).to_contain_text("of the 12 clusters (seed 1)")
        assert table(page)[0][1] == "27"
        page.select_option("#axis", "from-end")
        expect(page.locator("#curve")).to_contain_text("sentpos run aligned-once --axis from-end")


def test_a_report_without_links_shows_words(load, visit, tmp_path):
    with visit(
        load([{"text": "Rain fell.", "summary": "Rain."}]).report(tmp_path / "r.html")
    ) as page:
        assert table(page)[0][:3] == ["1", "1", "1"]
