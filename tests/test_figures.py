"""Charts: what they say, and whether they fit a paper."""

import re
import struct
from itertools import combinations
from xml.etree import ElementTree

import polars as pl
import pytest

from sentpos import InputError, QueryError
from sentpos.report import charts, images
from sentpos.report.charts import layout

INCHES = {"column": 3.03, "page": 6.3}
PREFIX = "meta-llama/Meta-Llama-3.1-Instruct-finetuned-on-news-with-a-long-name-"
SVG = "{http://www.w3.org/2000/svg}"


def drawn(chart):
    return ElementTree.fromstring(images.render(images.spec(chart), [".svg"])[".svg"])


def texts(svg):
    """Each text, with its lines joined."""
    return ["".join(text.itertext()) for text in svg.iter(f"{SVG}text")]


def says(svg, phrase):
    return any(phrase.replace(" ", "") in text.replace(" ", "") for text in texts(svg))


def marks(svg, kind):
    """The paths of the marks of one kind, in the order drawn."""
    groups = (g for g in svg.iter(f"{SVG}g") if f"mark-{kind} role-mark" in g.get("class", ""))
    return [path for group in groups for path in group]


def place(mark):
    return tuple(map(float, re.match(r"translate\((.*?),(.*?)\)", mark.get("transform")).groups()))


def curves(groups, scale=1.0, high=0.7, **more):
    rows = [
        {"group": name, "position": place, "n": 50 - place, "mean": 0.6 / place * scale, "sd": 0.5}
        | {"low": 0.0, "high": high * scale}
        for name in groups
        for place in range(1, 6)
    ]
    about = {"purpose": "A title", "unit": "Share of sentences aligned", "axis": "absolute"}
    return pl.DataFrame(rows), about | {"groups": ["group"] * (len(groups) > 1)} | more


def comparison(sets):
    """Sets of (name, difference, verdict) against a reference."""
    rows = [
        {"summary_set": name, "verdict": verdict, "n": 30}
        | dict.fromkeys(["difference", "middle_difference"], value)
        | dict.fromkeys(["low", "middle_low"], value and value - 0.02)
        | dict.fromkeys(["high", "middle_high"], value and value + 0.02)
        for name, value, verdict in [("reference", None, None), *sets]
    ]
    about = {"groups": [], "baseline": "reference, in the same clusters", "first_set": "reference"}
    return pl.DataFrame(rows), about


def against_baseline(shifts):
    """A set for each shift, which it moves from the second half to the first."""
    rows = [
        {"summary_set": name, "position": place, "n": 20, "baseline": 0.5}
        | {
            key: 0.5 + sign * shift + off
            for key, off in (("mean", 0), ("low", -0.01), ("high", 0.01))
        }
        for name, shift in {"reference": 0, **shifts}.items()
        for place, sign in ((0.5, 1), (1.0, -1))
    ]
    about = {"purpose": "A title", "chart": "position, summary_set", "unit": "Share of content"}
    return pl.DataFrame(rows), about | comparison([])[1]


HEDGED = "earlier, but length may explain it; linked shares differ widely (60% against 99%)"
EFFECTS = {"summary_set": PREFIX, "unit": "sentence", "verdict": "follows position", "n": 9}
KINDS = {
    "curve": curves(["all"]),
    "large values": curves(["all"], scale=4e6),
    "small values": curves(["all"], scale=-4e-5),
    "grouped": curves([f"{PREFIX}8B", f"{PREFIX}70B", "W" * 60, "新聞" * 20]),
    "panels": curves([f"{PREFIX}{n}B" for n in range(6)]),
    "forest": (
        pl.DataFrame({"role": [f"{PREFIX}8B", "b"], "n": 9, "mean": 2.0, "low": 1.0, "high": 1e4}),
        {"purpose": "A title", "chart": "role"},
    ),
    "effects": (
        pl.DataFrame([EFFECTS | {"shown_effect": -0.1, "shown_low": -0.2, "shown_high": 0.0}]),
        {"purpose": "A title", "unit": "Effect", "groups": [], "effects": {"shown": "Shown"}},
    ),
    "comparison": comparison(
        [(f"{PREFIX}8B", -0.1, HEDGED), ("b", None, "no cluster to compare on")]
    ),
    "compared curves": against_baseline({f"{PREFIX}{n}B": n / 100 for n in range(5)}),
}


@pytest.mark.parametrize("size", INCHES)
@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_chart_fits_a_paper(kind, size):
    chart = charts.chart(*KINDS[kind], size=size)
    svg = drawn(chart)
    assert (
        svg.get("width").endswith("pt") and svg.get("viewBox").split()[2] == svg.get("width")[:-2]
    )
    assert 0.85 * INCHES[size] < float(svg.get("width")[:-2]) / 72 <= INCHES[size]
    assert min(float(text.get("font-size")[:-2]) for text in svg.iter(f"{SVG}text")) >= 7
    assert "title" not in images.spec(chart) and "95% interval" in chart.description
    assert not any("…" in text or text == "Mean" for text in texts(svg))


def test_the_files_have_the_size_on_paper(cli, own, tmp_path):
    for name in ("c.pdf", "c.png"):
        done = cli("run", "aligned-once", "--chart", name, "--size", "column", check=True)
    assert re.search("caption: .*pale line: picking at random.*reference summ", done.stderr)
    points = float(re.search(rb"/MediaBox ?\[0 0 ([\d.]+)", (tmp_path / "c.pdf").read_bytes())[1])
    png = (tmp_path / "c.png").read_bytes()
    (pixels,), (per_metre,) = (
        struct.unpack_from(">I", png, png.index(chunk) + 4) for chunk in (b"IHDR", b"pHYs")
    )
    assert 2.8 < points / 72 <= 3.03 and per_metre * 0.0254 >= 300
    assert pixels / (per_metre * 0.0254) == pytest.approx(points / 72, abs=0.01)


def test_evaluate_and_compare_take_a_size(cli, own, write, tmp_path):
    cli("evaluate", "lead", "--chart", "e.svg", "--size", "column", check=True)
    assert says(ElementTree.parse(tmp_path / "e.svg").getroot(), "ROUGE recall")
    for options, phrase in (([], "Against an even spread"), (["--curves"], "Share of content")):
        cli("compare", "reference", "--chart", "c.svg", "--size", "page", *options, check=True)
        svg = ElementTree.parse(tmp_path / "c.svg").getroot()
        assert says(svg, phrase) and svg.get("width").endswith("pt")


def test_what_cannot_fit_is_refused(sample):
    frame, _ = comparison([(f"set {n}", n / 100 + 0.001, "later") for n in range(40)])
    with pytest.raises(QueryError, match=r"column holds 3.03 by 9.*--size page"):
        sample.chart(frame, size="column")
    assert sample.chart(frame, size="page")


def test_a_comparison_is_sorted_and_filled_by_its_verdicts():
    sets = [
        ("late", 0.1, "later"),
        ("early", -0.2, "earlier"),
        ("flat", -0.05, "avoids the middle"),
    ]
    svg = drawn(charts.chart(*comparison(sets)))
    lines = {text.text: place(text)[1] for text in marks(svg, "text")}
    assert lines["early"] < lines["flat"] < lines["late"] and "reference" not in lines
    assert all(lines[name] == lines[verdict] for name, _, verdict in sets)
    assert "Against reference; n = 30" in lines
    points = marks(svg, "symbol")
    assert [point.get("fill") != "white" for point in points] == [1, 0, 1, 0, 1, 0]
    (early, y), (flat, _), (late, _) = map(place, points[:3])
    assert (flat - early) / (late - early) == pytest.approx(0.5) and abs(y - lines["early"]) < 6
    zero = next(rule for rule in marks(svg, "rule") if rule.get("stroke") == layout.DARK)
    assert place(zero)[0] == pytest.approx(early + (late - early) * 2 / 3)


def test_groups_and_pools_of_a_comparison_are_named(sample):
    result = sample.compare(pool=True, by="category")
    svg = drawn(sample.chart(result))
    assert says(svg, f"all sets pooled: {result['groups_verdict'][0]}") and says(
        svg, "sport (n = 2)"
    )


@pytest.mark.parametrize("kind", ["grouped", "panels", "forest", "comparison", "compared curves"])
def test_long_names_are_whole(kind):
    frame, about = KINDS[kind]
    svg = drawn(charts.chart(frame, about, size="column"))
    assert all(says(svg, name) for name in frame[:, 0].unique() if name.startswith(PREFIX))


def test_many_compared_curves_keep_a_panel_for_those_that_differ_most():
    shifts = {f"s{n}": (-1) ** n * n / 100 for n in range(1, 16)}
    chart = charts.chart(*against_baseline(shifts))
    svg = drawn(chart)
    names = [text.split(" (")[0] for text in texts(svg) if text.endswith("(n = 20)")]
    assert names == [*(f"s{n}" for n in (14, 12, 10, 8, 6, 5, 7, 9, 11, 13, 15)), "the other 4"]
    pale = [line for line in marks(svg, "line") if line.get("stroke") == layout.DARK]
    assert len(pale) == 15 == len(marks(svg, "line")) - len(pale)
    assert "the other 4 share the last" in chart.description


@pytest.mark.parametrize("groups", [["all"], ["a", "b"], list("abcdefghi")])
def test_a_band_says_so_only_if_it_is_cut(groups):
    def thin(high):
        frame, about = curves(groups, high=high)
        return drawn(charts.chart(frame.with_columns(n=pl.col("n") - 40), about))

    assert says(thin(0.91), "band cut at 0.9") and not says(thin(0.89), "cut")
    assert not says(drawn(charts.chart(*curves(groups, high=0.91))), "cut")  # on 45 documents


def test_the_deviations_of_a_share_stay_between_0_and_1():
    chart = charts.chart(*curves(["all"], maximum=1), deviations=True)
    svg = drawn(chart)
    upper, mean, lower = (
        [float(y) for y in re.findall(r",([-\d.e]+)", line.get("d"))] for line in marks(svg, "line")
    )
    # The means are 0.6, 0.3, 0.2, 0.15 and 0.12, and sd is 0.5.
    values = [
        [0.6 - 0.3 * (y - mean[0]) / (mean[1] - mean[0]) for y in ys] for ys in (upper, lower)
    ]
    assert values[0] == pytest.approx([1, 0.8, 0.7, 0.65, 0.62], abs=1e-3)
    assert values[1] == pytest.approx([0.1, 0, 0, 0, 0], abs=1e-3)
    assert "stops at 0 and 1" in chart.description


def test_legends_stand_above_the_plot():
    for chart in (charts.chart(*KINDS["curve"], deviations=True), charts.chart(*KINDS["grouped"])):
        (legend,) = (
            g for g in drawn(chart).iter(f"{SVG}g") if g.get("class") == "mark-group role-legend"
        )
        height = float(re.search(r"v([\d.]+)", legend[0][0].get("d"))[1])
        assert place(legend[0])[1] + height <= 0


def test_lines_stay_apart_in_greyscale():
    def lightness(colour):  # CIE L*
        parts = [int(colour[at : at + 2], 16) / 255 for at in (1, 3, 5)]
        r, g, b = (((part + 0.055) / 1.055) ** 2.4 for part in parts)
        return 116 * (0.2126 * r + 0.7152 * g + 0.0722 * b) ** (1 / 3) - 16

    assert says(drawn(charts.chart(*curves(list("abcd")), size="column")), "d (n")  # a panel's name
    svg = drawn(charts.chart(*curves(list("abcde")), size="page"))
    lines = {(line.get("stroke"), line.get("stroke-dasharray")) for line in marks(svg, "line")}
    assert len({dashes for _, dashes in lines}) == 5
    assert all(abs(lightness(a) - lightness(b)) > 12 for (a, _), (b, _) in combinations(lines, 2))
    shapes = {
        re.sub(r"[^A-Z]|(?<=[-,])", "", point.get("d").upper()) for point in marks(svg, "symbol")
    }
    assert len(shapes) == 5


def test_axes_name_their_measure(sample, write):
    body = "select summary_id, document_id, position, 1 as score from alignments"
    for query, unit in (
        ("aligned-once", "Share of sentences aligned"),
        (write("bare.sql", body), "Score under bare"),
        (write("said.sql", f"-- purpose: Links of mine\n{body}"), "Links of mine"),
    ):
        assert says(drawn(sample.chart(query, size="page")), unit)


def test_chart_honours_its_options_or_refuses_them(sample):
    assert says(drawn(sample.chart("words", by="category", axis="from-end")), "from the end")
    frame = sample.run("words")
    assert says(drawn(sample.chart(frame.head(3), unit="Words in common")), "Words in common")
    with pytest.raises(QueryError, match="no rows"):
        sample.chart(frame.head(0))
    with pytest.raises(InputError, match="Give by to the call"):
        sample.chart(frame, by="category")
    with pytest.raises(InputError, match="takes no colour"):
        sample.chart("words", colour="red")
    with pytest.raises(InputError, match="sizes are: screen, page, column"):
        sample.chart(frame, size="poster")


def test_a_part_of_evaluate_keeps_its_measure(sample):
    scores = sample.evaluate(["random"], measure="precision", words=20)
    assert (
        "against reference summaries, length 20 words"
        in sample.chart(scores, size="page").description
    )
    svg = drawn(sample.chart(scores.filter(metric="ROUGE-1")))
    assert says(svg, "ROUGE precision") and not says(svg, "ROUGE-2")
