"""What the report says."""

from playwright.sync_api import expect


def test_cstnews_stands_beside_the_paper(cstnews, visit, tmp_path):
    with visit(cstnews.report(tmp_path / "r.html")) as page:
        expect(page.locator("#findings")).to_contain_text("42%43.3% (902 of 2,081")
        assert page.locator("figure").count() == 16


def test_a_report_without_links_says_to_align(load, visit, tmp_path):
    with visit(
        load([{"text": "Rain fell.", "summary": "Rain."}]).report(tmp_path / "r.html")
    ) as page:
        expect(page.locator("#findings")).to_contain_text("sentpos align")
