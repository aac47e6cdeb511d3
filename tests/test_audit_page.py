"""The audit: its draw, its page in real Chromium, and adding the file that the page saves."""

import json
import logging
import random
import time

import pytest
from helpers import issues, nonsense, one, rows
from playwright.sync_api import expect

from sentpos import DatabaseError, InputError

HOSTILE = "</script><video src=x onerror=window.hacked=1><!-- {{7*7}}"
LINKS = "select cluster_id, summary_position, a.document_id, position from alignments a join summaries using (summary_id) where method = '{}' order by all"
EXAMINED = "select cluster_id from examined join summaries using (summary_id) where method = 'manual' order by all"


def story(n, **more):
    sentences = [f"Storms shut port {n}.", "Ferries stayed in.", "Repairs start on Monday."]
    return {"id": f"c{n}", "sentences": sentences, "summary": "A storm came. Repairs start."} | more


@pytest.fixture
def corpus(load):
    return load([story(n) for n in range(8)], language="en")


def drawn(corpus):
    return corpus.sql("select cluster_id from audit_sample order by draw")["cluster_id"].to_list()


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def save(page, path):
    with page.expect_download() as download:
        press(page, "s")
    download.value.save_as(path)
    return path


def resume(page, path):
    page.set_input_files("#file", path)
    expect(page.locator("#message")).to_contain_text(path.name)


def forget(page):
    page.evaluate("localStorage.clear()")
    page.reload()


def decisions(page):
    return page.locator("#summary small").all_text_contents()


def marks(page):
    return page.locator("#sources mark").all_text_contents()


@pytest.fixture
def saved(corpus, visit, tmp_path):
    """A file with a linked summary, one without any source, and one partly done."""
    with visit(corpus.audit(size=4, output=tmp_path / "a.html")) as page:
        press(page, "Space Enter n Space Enter 0 0 Space")
        return save(page, tmp_path / "saved.json")


def test_a_larger_size_extends_the_draw_and_another_seed_needs_replace(corpus, tmp_path):
    path = tmp_path / "a.html"
    corpus.audit(size=3, seed=5, output=path)
    first, html = drawn(corpus), path.read_bytes()
    assert corpus.audit(size=3, output=path).read_bytes() == html
    corpus.audit(size=99, output=path)
    order = drawn(corpus)
    assert order[:3] == first and len(first) == 3 and len(set(order)) == len(order) == 8
    with pytest.raises(DatabaseError, match="seed 5"):
        corpus.audit(seed=6, output=path)
    corpus.audit(seed=6, replace=True, output=path)
    assert drawn(corpus) != order and sorted(drawn(corpus)) == sorted(order)


def test_the_draw_does_not_depend_on_load_order(corpus, load, tmp_path):
    other = load([story(n) for n in reversed(range(8))], language="en")
    for each in (corpus, other):
        each.audit(size=4, output=tmp_path / "a.html")
    assert drawn(corpus) == drawn(other)


def test_a_set_that_covers_few_clusters_is_drawn_from_those(corpus, tmp_path):
    corpus.add_summaries({"c1": "Ferries stayed.", "c6": "Ferries stayed."}, name="few")
    corpus.audit("few", size=5, output=tmp_path / "a.html")
    assert sorted(drawn(corpus)) == ["c1", "c6"]


def test_a_cluster_is_linked_reloaded_saved_and_added(corpus, visit, cli, tmp_path):
    with visit(corpus.align().audit(size=3, output=tmp_path / "a.html")) as page:
        assert page.locator("[aria-selected=true]").count() == 0
        press(page, "Enter")
        assert decisions(page) == ["not done", "not done"] and marks(page) == ["Storms"]
        press(page, "Space ArrowDown Space Enter n")
        page.reload()
        assert decisions(page) == ["linked to12", "not done"]
        press(page, "n Space 0")
        expect(page.locator("#message")).to_contain_text("Untick them first")
        expect(page.locator("#progress")).to_have_text("1 of 3 clusters done")
        path = save(page, tmp_path / "links.json")
    done = cli("add", "links", path, "--db", corpus.database.path)
    assert done.returncode == 0, done.stderr
    name = drawn(corpus)[0]
    assert rows(corpus, LINKS.format("manual")) == [
        (name, 1, name, 1),
        (name, 1, name, 2),
        (name, 2, name, 3),
    ]
    assert rows(corpus, EXAMINED) == [(name,)]


def test_only_finished_summaries_are_examined(corpus, saved):
    corpus.add_links(saved).add_links(saved, method="second")
    first, second, *_ = drawn(corpus)
    assert rows(corpus, EXAMINED) == sorted([(first,), (second,)])
    expected = [(first, 1, first, 1), (first, 2, first, 3)]
    assert rows(corpus, LINKS.format("manual")) == rows(corpus, LINKS.format("second")) == expected
    assert issues(corpus) == {"unfinished-summary": 2}
    assert "error" not in corpus.check()["status"]


def test_a_file_that_could_give_wrong_links_is_refused(corpus, saved, write):
    found = json.loads(saved.read_text())
    for content, message in [
        (found[-1:], "no summary in x.json is finished"),
        ([found[0] | {"position": 9}, *found[1:]], "line 1: the audit page saves no such row"),
        ([found[0] | {"summary_position": 3}, *found[1:]], "no such row"),
        ([found[0] | {"verdict": "maybe"}, *found[1:]], "no such row"),
    ]:
        with pytest.raises(InputError, match=message):
            corpus.add_links(write("x.json", content))
    for flag in ("complete", "zero_based"):
        with pytest.raises(InputError, match="Leave out --complete"):
            corpus.add_links(saved, **{flag: True})
    assert rows(corpus, EXAMINED) == []


def test_work_carries_over_to_a_larger_page_and_a_later_file(corpus, saved, visit, tmp_path):
    corpus.add_links(saved).add_links(saved)
    with visit(corpus.audit(size=8, output=tmp_path / "larger.html")) as page:
        assert decisions(page) == ["linked to1", "not done"]
        forget(page)
        expect(page.locator("#progress")).to_have_text("0 of 8 clusters done")
        resume(page, saved)
        assert decisions(page) == ["linked to1", "not done"]
        press(page, "0")
        corpus.add_links(save(page, tmp_path / "later.json"))
        assert len(rows(corpus, EXAMINED)) == len(rows(corpus, LINKS.format("manual"))) == 3
        page.locator("#clusters button").first.click()
        press(page, "ArrowDown Space")
        changed = save(page, tmp_path / "changed.json")
        for answer, expected in (("dismiss", "linked to12"), ("accept", "linked to1")):
            page.once("dialog", lambda dialog, answer=answer: getattr(dialog, answer)())
            resume(page, saved)
            page.locator("#clusters button").first.click()
            assert decisions(page)[0] == expected
    with pytest.raises(DatabaseError, match=r"changes those of 1\..*--replace"):
        corpus.add_links(changed)
    corpus.add_links(changed, replace=True)
    assert (len(rows(corpus, EXAMINED)), len(rows(corpus, LINKS.format("manual")))) == (3, 4)


def test_work_never_meets_another_corpus_or_text(corpus, saved, load, visit, tmp_path):
    other = load(
        [story(n, sentences=[f"Storms {n}.", "B.", "C."]) for n in range(8)], language="en"
    )
    with visit(other.audit(size=4, output=tmp_path / "a.html")) as page:
        resume(page, saved)
        expect(page.locator("#message")).to_contain_text("Left out 3 summaries")
        assert page.locator("#clusters .waiting").count() == 4
    with pytest.raises(InputError, match="another corpus"):
        other.add_links(saved)
    first, second, *_ = drawn(corpus)
    texts = {f"c{n}": story(n)["summary"] for n in range(8)} | {
        first: "Ferries stayed. It is shut."
    }
    corpus.add_summaries(texts, name="reference", replace=True).add_links(saved)
    assert rows(corpus, EXAMINED) == [(second,)] and issues(corpus)["dangling-link"] == 1
    with visit(corpus.audit(size=4, output=tmp_path / "a.html")) as page:
        assert page.locator("#clusters button").first.get_attribute("class") == "skipped"


def test_a_skipped_cluster_is_evident(corpus, visit, write, tmp_path):
    with visit(corpus.audit(size=3, output=tmp_path / "a.html")) as page:
        press(page, "s")
        expect(page.locator("#message")).to_contain_text("nothing to save")
        resume(page, write("other.json", '[{"a": 1}]'))
        expect(page.locator("#message")).to_contain_text("Nothing was changed")
        press(page, "ArrowRight ArrowRight 0 0")
        expect(page.locator("#clusters .skipped")).to_have_text("1")
        save(page, tmp_path / "links.json")
        expect(page.locator("#message")).to_contain_text("gap: finish cluster 1,")
        press(page, "u 0 0")
        expect(page.locator("#gap")).to_be_hidden()
        page.once("dialog", lambda dialog: dialog.accept())
        press(page, "?")
        page.click("#clear")
        page.reload()
        assert page.locator("#clusters .waiting").count() == 3


def test_two_tabs_keep_each_others_work(corpus, visit, tmp_path):
    path = corpus.audit(size=2, output=tmp_path / "a.html")
    with visit(path) as first, visit(path) as second:
        press(first, "Space")
        expect(second.locator("#summary small").first).to_have_text("linked to1")
        press(second, "ArrowDown Space Enter 0")
        expect(first.locator("#summary small")).to_have_text(["linked to12", "no source"])
        assert len(json.loads(save(first, tmp_path / "links.json").read_text())) == 3


@pytest.mark.parametrize(
    "fault",
    [
        "Storage.prototype.setItem = () => { throw new DOMException('', 'QuotaExceededError') }",
        "Object.defineProperty(window, 'localStorage', { get() { throw new Error() } })",
    ],
)
def test_without_storage_the_page_says_so_and_still_saves(fault, corpus, visit, tmp_path):
    with visit(corpus.audit(output=tmp_path / "a.html")) as page:
        expect(page.locator("#storage")).to_be_hidden()
        page.add_init_script(fault)
        page.reload()
        expect(page.locator("#storage")).to_be_visible()
        press(page, "Space ArrowDown Space Enter 0")
        corpus.add_links(save(page, tmp_path / "links.json"))
    assert len(rows(corpus, LINKS.format("manual"))) == 2


def test_systems_are_hidden_and_shuffled(load, visit, tmp_path):
    summaries = {"secret_a": "Ferries stayed.", "secret_b": "Repairs start."}
    records = [
        {"id": f"c{n}", "sentences": story(n)["sentences"], "summaries": summaries}
        for n in range(8)
    ]
    corpus = load(records, language="en")
    path = corpus.audit(*summaries, output=tmp_path / "a.html")
    html = path.read_text(encoding="utf-8")
    assert corpus.align().audit(*summaries, output=path).read_text(encoding="utf-8") == html
    with visit(path) as page:
        order = []
        for _ in range(16):
            order.append(page.locator("#summary li div").text_content())
            press(page, "n Space Enter")
        assert set(order[::2]) == set(summaries.values())
        file = save(page, tmp_path / "links.json")
    assert "secret" not in html + file.read_text()
    assert rows(
        corpus.add_links(file),
        "select summary_set, position, count(*) from alignments join summaries using (summary_id) where method = 'manual' group by all order by all",
    ) == [("secret_a", 2, 8), ("secret_b", 3, 8)]


def test_a_summary_of_one_document_shows_only_that_one(own, visit, tmp_path):
    own.add_summaries([{"document_id": "D2_C1", "summary": "Sixty were rescued."}], name="single")
    with visit(own.audit("single", output=tmp_path / "a.html")) as page:
        texts = own.sql("select text from sentences where document_id = 'D2_C1' order by position")
        assert page.locator(".row").all_text_contents() == texts["text"].to_list()
        page.set_viewport_size({"width": 390, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        page.locator(".row").nth(1).click()
        own.add_links(save(page, tmp_path / "links.json"))
    assert rows(own, LINKS.format("manual")) == [("C1", 1, "D2_C1", 2)]


@pytest.mark.parametrize(
    ("language", "source", "summary", "expected"),
    [
        ("en", "😀 The ﬁres of banana fields and an or\u00adchard.", "The orchards are on fire.", ["ﬁres", "or\u00adchard"]),
        ("pt", "Os AVIÕES e a explosa\u0303o de ontem.", "A explosão de dois aviões.", ["AVIÕES", "explosa\u0303o"]),
        ("zh", "昨天暴风雨关闭了港口。", "暴风雨袭击港口。", ["暴风", "雨", "港口"]),
        ("he", "הסערה סגרה את הנמל.", "הנמל נפתח.", ["הנמל"]),
    ],
)  # fmt: skip
def test_shared_stems_are_highlighted(language, source, summary, expected, load, visit, tmp_path):
    corpus = load([{"sentences": [source], "summary": summary}], language=language)
    with visit(corpus.audit(output=tmp_path / "a.html")) as page:
        assert marks(page) == expected
        assert page.locator(".row").text_content() == source
        direction = page.locator(".row span").evaluate("span => getComputedStyle(span).direction")
        assert direction == ("rtl" if language == "he" else "ltr")


def test_corpus_text_stays_text(load, visit, tmp_path):
    names = [HOSTILE, "=1+1", "007"]
    records = [
        {"id": name, "title": HOSTILE, "sentences": [f"Rain {n} {HOSTILE}"], "summary": "Rain."}
        for n, name in enumerate(names)
    ]
    corpus = load(records, language="en")
    with visit(corpus.audit(output=tmp_path / "a.html")) as page:
        expect(page.locator(".row")).to_contain_text(HOSTILE)
        press(page, "Space Enter " * 3)
        assert page.locator("video").count() == 0
        corpus.add_links(save(page, tmp_path / "links.json"))
    assert rows(corpus, EXAMINED) == [(name,) for name in sorted(names)]


def test_the_end_of_a_long_source_is_in_reach(load, visit, tmp_path):
    rng = random.Random(1)
    sentences = [f"Storm {nonsense(rng)}" for _ in range(10_000)]
    sentences[7000], sentences[-1] = "A café opened.", "The storm shut the port."
    corpus = load([{"sentences": sentences, "summary": "A storm hit the port."}], language="en")
    with visit(corpus.audit(output=tmp_path / "a.html")) as page:
        expect(page.locator("#matches")).to_have_text("1 of 9999 highlighted")
        start = time.monotonic()
        press(page, "n " * 20)
        assert time.monotonic() - start < 10
        press(page, "2 n Space")
        expect(page.locator(".cursor")).to_be_in_viewport()
        press(page, "/ C a f e Enter Space")
        expect(page.locator(".cursor")).to_be_in_viewport()
        assert marks(page) == ["café"] and decisions(page) == ["linked to700110000"]


def test_links_that_share_few_words_are_not_taken_for_slips(corpus, visit, tmp_path):
    with visit(corpus.audit(output=tmp_path / "a.html")) as page:
        press(page, "ArrowDown Space Enter Space Enter " * 8)
        corpus.add_links(save(page, tmp_path / "links.json"))
    assert len(rows(corpus, LINKS.format("manual"))) == 16 and issues(corpus) == {}


def test_complete_keeps_to_the_drawn_clusters_if_the_file_does(corpus, tmp_path, caplog):
    def links(*names):
        return [{"document_id": name, "position": 1, "summary_position": 1} for name in names]

    corpus.audit(size=3, output=tmp_path / "a.html")
    with caplog.at_level(logging.WARNING, "sentpos"):
        corpus.add_links(links(drawn(corpus)[0]), complete=True)
    assert "3 drawn clusters alone" in caplog.text
    assert rows(corpus, EXAMINED) == [(name,) for name in sorted(drawn(corpus))]
    corpus.audit(size=5, output=tmp_path / "a.html")
    corpus.add_links(links(*drawn(corpus)[::4]), complete=True)
    assert len(rows(corpus, EXAMINED)) == 5
    outside = min({f"c{n}" for n in range(8)} - {*drawn(corpus)})
    corpus.add_links(links(drawn(corpus)[0], outside), complete=True, method="all")
    assert one(corpus, "select count(*) from examined where method = 'all'") == 8


def test_a_file_that_was_saved_by_an_earlier_version_still_fits(corpus):
    row = {"cluster_id": "c0", "audit_hash": "c1ce907c74b9e08461f5", "verdict": "no source"}
    corpus.add_links([row | {"summary_position": n} for n in (1, 2)])
    assert rows(corpus, EXAMINED) == [("c0",)] and rows(corpus, LINKS.format("manual")) == []
