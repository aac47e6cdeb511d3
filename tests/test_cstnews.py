import csv
import re
import shutil
import statistics
from collections import defaultdict
from pathlib import Path

import pytest
from helpers import issues, one, rows

import sentpos
from sentpos import QueryError

MANUAL = "alignments where method = 'manual'"


def test_counts(cstnews):
    reference = (
        "summary_sentences semi join (from summaries where summary_set = 'reference') using "
        "(summary_id)"
    )
    tables = ["clusters", "documents", "sentences", reference, MANUAL]
    assert [one(cstnews, f"select count(*) from {t}") for t in tables] == [50, 140, 2081, 337, 1011]
    assert cstnews.run("share-aligned").select("n", "total").row(0) == (2081, 902)
    assert cstnews.run("first-aligned").select("n", "total").row(0) == (140, 125)
    links = dict(cstnews.run("links-per-summary-sentence").select("links", "n").rows())
    assert (links[0], sum(links[n] for n in range(1, 6))) == (2, 305)


def test_document_facts(cstnews):
    def counts(column, table):
        return dict(rows(cstnews, f"select {column}, count(*) from {table} group by all"))

    assert counts("source", "documents") == {
        "Estadao": 36,
        "Folha": 32,
        "JB": 31,
        "OGlobo": 24,
        "GPovo": 17,
    }
    assert counts("category", "clusters") == {
        "Cotidiano": 14,
        "Mundo": 14,
        "Esportes": 10,
        "Politica": 10,
        "Dinheiro": 1,
        "Ciencia": 1,
    }
    assert one(cstnews, "select count(title) from documents") == 109
    assert (
        one(cstnews, "select year(published_at) from documents where document_id = 'D1_C13'")
        == 2006
    )
    # Of 1,145 raw paragraphs, one is a link to photos and two end a sentence that began before.
    assert one(cstnews, "select count(distinct (document_id, paragraph)) from sentences") == 1142


@pytest.mark.parametrize("kind", ["once", "all"])
def test_alignment_curves_equal_the_expected_file(kind, cstnews, data):
    with (data / "cstnews-curves.csv").open() as file:
        expected = list(csv.DictReader(file))
    for ours, theirs in zip(cstnews.run(f"aligned-{kind}").to_dicts(), expected, strict=True):
        assert (ours["position"], ours["n"]) == (int(theirs["position"]), int(theirs["n"]))
        assert ours["mean"] == pytest.approx(float(theirs[f"{kind}_mean"]), abs=5.1e-7)
        if ours["n"] > 1:
            assert ours["sd"] == pytest.approx(float(theirs[f"{kind}_sd"]), abs=5.1e-7)


def test_words_equals_plain_python_on_the_raw_files(cstnews, unpacked):
    def words(text):
        return set(re.findall(r"[^\W_]+", text.lower().replace("º", "o").replace("ª", "a")))

    def read(path):
        try:
            return path.read_text(encoding="utf-8-sig")
        except UnicodeDecodeError:
            return path.read_text(encoding="cp1252")

    stop_list = (Path(sentpos.__file__).parent / "text/stopwords/pt.txt").read_text(
        encoding="utf-8"
    )
    stop, scores = words(re.sub("#.*", "", stop_list)), defaultdict(list)
    for cluster in unpacked.glob("C*"):
        summary = words(read(next(cluster.glob("Sumarios/C*_sumario_humano.txt")))) - stop
        for file in cluster.glob("*segmentados/*.seg"):
            for position, line in enumerate(filter(str.strip, read(file).split("\n")), 1):
                scores[position].append(len(words(line) & summary))
    expected = [statistics.mean(scores[position]) for position in sorted(scores)]
    assert cstnews.run("words")["mean"].to_list() == pytest.approx(expected, abs=1e-8)


def test_a_thin_position_does_not_win_its_rank(cstnews):
    curve = {row["position"]: row for row in cstnews.run("aligned-once").to_dicts()}
    assert curve[27]["mean"] > curve[7]["mean"]
    assert curve[27]["rank"] > curve[7]["rank"]


LAYER_COUNTS = {
    "count(*) from link_types": 1011,
    "count(*) from cst_relations": 1617,
    "count(*) from load_issues where detail like 'the relation%'": 2,
    "count(distinct relation) from cst_relations": 13,
    "count(*) from cst_relations where relation = 'Identity'": 80,
    "count(*) from cst_versions": 219,
    "count(distinct version) from cst_versions": 21,
    "count(*) from rst_units": 5528,
    "count(position) from rst_units": 5527,
    "count(*) from rst_units where position < last_position": 2,
    "count(*) from rst_nodes where unit_number is null": 5020,
    "count(*) from rst_nodes where kind = 'span'": 3694,
    "count(*) from rst_nodes where kind = 'multinuc'": 1322,
    "count(parent_id) from rst_nodes": 10403,
    "count(*) from rst_nodes where parent_id is null": 145,
    "count(*) from rst_nodes where relation = 'span'": 3695,
    "count(*) from rst_nodes where nuclearity = 'nucleus' and relation != 'span'": 2984,
    "count(*) from rst_nodes where nuclearity = 'satellite'": 3724,
    "count(unit_number) from rst_versions where version like 'anotacao%'": 393,
    "count(unit_number) from rst_versions where version like 'segmentacao%'": 399,
    "count(position) from subtopics": 478,
    "count(distinct (cluster_id, topic)) from subtopics join documents using (document_id)": 220,
    "count(*) from subtopics where label = ''": 0,
    "count(*) from subtopic_groups": 2080,
    "count(*) from subtopic_groups join sentence_features using (document_id, position) where topic != subtopic": 15,
    "count(*) from subtopic_notes": 50,
    "count(summary_position) from aspects": 810,
    "count(distinct (summary_id, segment)) from aspects": 330,
    "count(position) from temporal_expressions": 932,
    "count(distinct document_id) from temporal_expressions": 138,
    "count(*) from temporal_expressions where type = 'DURACAO'": 50,
    "count(position) from word_senses where part_of_speech = 'noun'": 4423,
    "count(position) from word_senses where part_of_speech = 'verb'": 5358,
    "count(distinct synset) from word_senses where part_of_speech = 'noun'": 517,
    "count(distinct synset) from word_senses where part_of_speech = 'verb'": 1074,
    "count(*) from parses where not is_title": 2280,
    "count(position) from parses": 2279,
    "count(*) from parses where is_title": 132,
    "count(*) from syntax_tokens where not is_title": 55292,
    "count(*) from syntax_tokens where not is_title and part_of_speech = 'pu'": 7140,
    "count(*) from syntax_tokens where is_title": 2077,
    "count(*) from syntax_phrases where not is_title": 31943,
    "count(*) from syntax_phrases where is_title": 1348,
    "count(*) from syntax_edges where not is_title and not is_secondary": 84766,
    "count(*) from syntax_edges where is_title and not is_secondary": 3291,
    "count(*) from syntax_edges where is_secondary": 18,
    "count(gist) from summary_forms": 150,
    "count(intended_words) from summary_forms": 150,
    "count(*) from summary_sentences where regexp_matches(text, '^(?i)(gist|tamanho|sum.rio)')": 0,
    "count(*) from load_issues where kind = 'garbled-text'": 4,
}


@pytest.mark.parametrize("query", LAYER_COUNTS)
def test_layer_counts(query, cstnews):
    assert one(cstnews, f"select {query}") == LAYER_COUNTS[query]


def test_summary_sets_and_their_links(cstnews):
    query = """
        select summary_set, count(distinct summary_id), count(*), count(linked.summary_id)
        from summaries join summary_sentences using (summary_id)
        left join (
            select distinct summary_id, summary_position as position from alignments where method = 'extract'
        ) as linked using (summary_id, position) group by all"""
    found = {name: tuple(counts) for name, *counts in rows(cstnews, query)}
    assert found["extract"] == (50, 411, 411)
    assert found["cstsumm"] == found["cstsumm-ordered"] == (50, 279, 278)
    assert found["further-extracts"] == (250, 1357, 1357)
    assert (found["single-document"][0], found["further-abstracts"][0]) == (150, 250)


def test_layers_sit_on_the_right_sentences(cstnews):
    for table, column in (
        ("rst_units", "text"),
        ("temporal_expressions", "text"),
        ("word_senses", "word"),
    ):
        query = (
            f"select layer.{column}, s.text as sentence from {table} as layer join sentences as s "
            "using (document_id, position)"
        )
        pairs = [
            [re.sub(r"[\W_]", "", text.lower()) for text in pair] for pair in rows(cstnews, query)
        ]
        assert sum(piece in sentence for piece, sentence in pairs) > 0.99 * len(pairs)


def test_rst_roles_of_one_tree(cstnews):
    """In D1_C1 the first sentence heads the tree, and the next two elaborate on it as a
    sequence."""
    query = (
        "select rst_nuclearity, rst_relation, rst_satellite_depth from sentence_features where "
        "document_id = 'D1_C1' and position in (1, 3) order by position"
    )
    first, third = rows(cstnews, query)
    assert first == ("nucleus", "span", 0)
    assert third[:2] == ("nucleus", "sequence") and third[2] > 0


def test_layer_effects_equal_a_regression(cstnews):
    import numpy as np

    frame = cstnews.sql(f"""
        select position, cst_redundancy > 0 as x, (document_id, position) in
            (select (document_id, position) from {MANUAL}) as y from sentence_features""")
    design = np.column_stack([frame["x"], *(frame["position"] == p for p in range(1, 46))]).astype(
        float
    )
    slope = np.linalg.lstsq(design, frame["y"].to_numpy().astype(float), rcond=None)[0][0]
    row = cstnews.run("layer-effects").filter(
        layer="repeated in another document", effect="layer, position fixed"
    )
    assert row["mean"].item() == pytest.approx(slope, abs=1e-8)


@pytest.mark.parametrize(
    "name",
    "rst-role rst-depth cst-relation cst-redundancy subtopic-position temporal link-types aspect-positions layer-effects".split(),
)
def test_layer_analyses_group_and_chart_and_say_what_they_need(name, cstnews, sample):
    frame = cstnews.run(name, by="document_class").drop_nulls()
    assert ((frame["low"] <= frame["mean"]) & (frame["mean"] <= frame["high"])).all()
    assert cstnews.chart(name).to_dict()["title"]["text"]
    with pytest.raises(QueryError, match=r"needs the .* of CSTNews"):
        sample.run(name)


def test_grouping_by_a_layer_never_inflates_n(cstnews):
    assert cstnews.run("aligned-once", by="rst_nuclearity")["n"].sum() == 2081
    overlap = cstnews.run("aligned-once", by="cst_relation").filter(cst_relation="Overlap")
    assert overlap["n"].sum() == one(
        cstnews, "select count(*) from sentence_features where 'Overlap' in cst_relation"
    )


def test_check_finds_the_slip_only_without_the_errata(cstnews, data, load):
    assert issues(cstnews)["erratum"] == 4
    assert cstnews.run("slipped-links").is_empty()
    assert cstnews.run("duplicate-documents").rows() == [("D3_C29", "D2_C29"), ("D5_C47", "D4_C47")]
    raw = load(data / "cstnews.zip", errata=False, layers=False)
    assert raw.run("slipped-links").select("document_id", "shift").rows() == [("D2_C24", -1)]
    assert issues(raw)["dangling-link"] == 2


@pytest.mark.parametrize("shift", [-1, 1, 2])
def test_check_finds_planted_shifts(shift, cstnews, tmp_path):
    corpus = sentpos.Corpus(shutil.copy(cstnews.database.path, tmp_path / "db.duckdb"))
    links = corpus.sql(f"""
        select document_id, summary_position, position + {shift} * planted::integer as position, planted
        from (select *, count(*) over (partition by document_id) >= 6 and document_id like 'D2%' as planted from {MANUAL})""")
    links.filter(links["position"] > 0).write_csv(tmp_path / "links.csv")
    found = corpus.add_links(tmp_path / "links.csv", method="planted").run("slipped-links")
    planted = set(links.filter("planted")["document_id"])
    right = set(found.filter(shift=-shift, side="document")["document_id"]) & planted
    assert len(right) >= 0.9 * len(planted) > 10
    assert len(found) - len(right) <= 3


def test_a_changed_copy(unpacked, load, tmp_path):
    """Other nesting and accents, a new layer, a broken one, a missing one, and a corrected
    erratum."""
    root = tmp_path / "x" / "CSTNews 6.0"
    for number, name in ((24, "C24_Esportes_F"), (40, "C40_Política_P")):
        shutil.copytree(next(unpacked.glob(f"C{number}_*")), root / name)
    next(root.glob("C40*/C40_T*")).rename(root / "C40_Política_P/C40_Tópicos")
    (root / "C40_Política_P/Correferencia").mkdir()
    (root / "C40_Política_P/Correferencia/D1.xml").write_text("<x/>")
    broken = next(root.glob("C40*/RST/*.rs3"))
    broken.write_bytes(broken.read_bytes()[:2000])
    shutil.rmtree(root / "C24_Esportes_F/Expressoes temporais")
    segmented = next(root.glob("C24*/*segmentados/D2*"))
    segmented.write_text(
        "Legenda da foto\n" + segmented.read_text(encoding="utf-8-sig"), encoding="utf-8"
    )
    corpus = load(tmp_path / "x")
    found = issues(corpus)
    assert "erratum" not in found and "dangling-link" not in found
    assert (found["unknown-folder"], found["broken-layer"], found["missing-layer"]) == (1, 1, 2)
    assert rows(corpus, "select category from clusters") == [("Esportes",), ("Politica",)]
    known = (
        "select count(has_temporal), count(subtopic) > 0 from sentence_features where cluster_id "
        "= 'C24'"
    )
    assert rows(corpus, known) == [(0, True)]


def test_the_folder_and_the_zip_give_one_result(cstnews, unpacked, load):
    assert (
        load(unpacked)
        .run("aligned-all", axis="paragraph-sentence")
        .equals(cstnews.run("aligned-all", axis="paragraph-sentence"))
    )


def test_the_26_systems(cstnews, data, tmp_path):
    corpus = sentpos.Corpus(shutil.copy(cstnews.database.path, tmp_path / "db.duckdb"))
    table = corpus.add_summaries(data / "cstnews-system-summaries.zip").align().compare()
    assert len(table) == 7 + 26
    lead = table.filter(summary_set="sentence_position").row(0, named=True)
    assert lead["high"] < 0 and lead["cut_high"] < 0 and lead["p_holm"] < 0.05
    corpus.save_chart(corpus.chart(corpus.compare(curves=True)), tmp_path / "panels.svg")
    assert "llama31_70b_it" in (tmp_path / "panels.svg").read_text(encoding="utf-8")


def test_one_clusters_folder_alone(unpacked, load):
    assert rows(load(next(unpacked.glob("C2_*"))), "select cluster_id, category from clusters") == [
        ("C2", "Politica")
    ]
