"""Any input gives a result or one of our errors. `--hypothesis-profile long` tries far more."""

import io
import json
from contextlib import suppress
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentpos import Corpus, SentposError
from sentpos.loader.batch import Splitter
from sentpos.loader.cstnews import matcher
from sentpos.loader.cstnews.corpus import CSTNews
from sentpos.loader.files import File
from sentpos.loader.formats import conllu, json_stream, texts
from sentpos.loader.options import LoadOptions
from sentpos.loader.plan import Plan, fields
from sentpos.loader.plan.table import Table
from sentpos.loader.records import Issues
from sentpos.loader.stories import Stories

SEEDS = {
    "a.csv": 'id,text,summary\n1,"Rain fell, hard.",Rain.\n2,Snow fell.,"[""Snow.""]"\n',
    "a.tsv": "cluster_id\ttext\tsummary\n1\tRain fell.\tRain.\n1\tSnow.\t\n",
    "a.json": '[{"id": 1, "documents": [{"text": "Rain."}, ["A."]], "summary": {"x": ["R."]}}]',
    "a.conllu": "# newdoc id = d\n# meta::summary1 = (x) R.\n1-2\tab\t_\n1\ta\t_\n\n# text = B.\n1\tB\n",
    "a.story": "Rain fell.\n\n@highlight\n\nRain",
}
CLUSTER = {
    "Textos-fonte segmentados/D1_C1_A.txt.seg": "A chuva caiu ontem.\nO rio subiu muito.",
    "Textos-fonte segmentados/D2_C1_B.txt.seg": "Choveu na cidade.",
    "Textos-fonte/D1_C1_A_04-08-2006_07h42.txt": "A chuva caiu ontem.\n\nO rio subiu muito.",
    "Sumarios/C1_sumario_humano.txt": "A chuva caiu.",
    "Sumarios/C1_extrato_humano.txt": "O rio subiu muito. <D1_C1_A; p2-s1>",
    "Sumarios/D1_C1_A_sumario_humano.txt": "Sumário: Choveu.",
    "Sumarios/D1_C1_A_dados.txt": "Gist: chuva\nTamanho do texto-fonte: 8",
    "Alignment/C1_alinhamento.txt": '<align SENT="1">\n<DOC="D1_C1" SENT="1" TYPE="igual/neutro"/></align>',
    "CST/D1_D2_C1.cst": '<R SDID="D1" SSENT="1" TDID="D2" TSENT="1">\n<RELATION TYPE="Overlap"/>\n</R>',
    "RST/D1_C1_A.rs3": '<rst><segment id="1" parent="3" relname="span">A chuva caiu ontem.</segment>'
    '<segment id="2" parent="1" relname="result">O rio subiu muito.</segment><group id="3" '
    'type="span"/></rst>',
    "C1_Topicos/D1_C1_A_topicos.txt": 'A chuva caiu ontem.\nO rio subiu muito.\n<t LABEL="chuva" TOP="1">',
    "C1_Topicos/C1_agrupamento_manual.txt": "1 1 1\n1 1 2",
    "Aspectos/C1_summary_aspects.txt": "[A chuva caiu.]WHAT/WHEN_EXTRA",
    "Expressoes temporais/D1_C1_e.txt": '<ET ID="00" VAL_NORM="+20060804">A chuva caiu <ET TIPO="X">ontem</ET>. O rio subiu muito.',
    "dls/noun/D1_C1_A.dls": "A chuva<1> caiu ontem . O rio<2> subiu muito .",
    "Analise_sintatica/D1_C1_A.txt.xml": '<s id="s1" text="A chuva caiu ontem. O rio subiu muito.">\n'
    '<t id="t1" word="chuva" lemma="chuva" pos="n" morph="F" sem="--"/><nt id="n" '
    'cat="np"><edge label="H" idref="t1"/>',
}
JUNK = st.sampled_from([*"\"'<>[]{},;:=/\\\n\t\r 019", "\0", "-1", "99999999999", "null", "é"]).map(
    str.encode
)
edits = st.lists(
    st.tuples(st.integers(0, 400), st.integers(0, 8), JUNK | st.binary(max_size=3)), max_size=4
)
json_values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.text(max_size=8)
    | st.just("Rain fell. It hurt."),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["text", "id", "x", ""]), inner)
    ),
    max_leaves=6,
)


def mutated(text, changes):
    data = text.encode()
    for at, length, new in changes:
        at %= len(data) + 1
        data = data[:at] + new + data[at + length :]
    return data


def in_memory(name, data):
    return File(name, len(data), partial(io.BytesIO, data))


@pytest.mark.parametrize("name", SEEDS)
@given(edits)
def test_damaged_files(name, changes):
    found, issues = [in_memory(name, mutated(SEEDS[name], changes))], Issues()
    readers = {"a.conllu": conllu.read(found), "a.story": texts.stories(found)}
    with suppress(SentposError):
        clusters = readers.get(name) or fields.corpus(
            Table(found[0]), LoadOptions(), "a", Plan()
        ).clusters(issues)
        for batch in Splitter(Stories("en", issues)).batches(clusters):
            assert len(batch.sentences.texts) >= len(batch.documents) > 0


@given(
    st.dictionaries(
        st.sampled_from(["text", "summary", "id", "title", "date", "n", "split"]), json_values
    )
)
def test_records_of_any_shape(tmp_path, record):
    (tmp_path / "a.jsonl").write_text(
        json.dumps({"text": "Rain fell.", "summary": "Rain."} | record)
    )
    try:
        corpus = Corpus(tmp_path / "a.duckdb").load(tmp_path / "a.jsonl", replace=True)
    except SentposError as error:
        assert type(error).__name__ == "InputError"
    else:
        assert corpus.sql("from sentences").height > 0


@given(
    st.lists(st.dictionaries(st.just("a"), st.text()), max_size=5), st.booleans(), st.integers(1, 9)
)
def test_json_streams_alike_however_it_is_cut(records, as_array, block):
    text = json.dumps(records, indent=1) if as_array else "\n".join(map(json.dumps, records))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_stream, "BLOCK", block)
        assert [
            row for _, row in json_stream.read(in_memory("a.json", text.encode()), (), Issues())
        ] == records


@pytest.mark.parametrize("damaged", CLUSTER)
@given(edits)
def test_a_damaged_cstnews_file_never_stops_the_other_document(damaged, changes):
    found = [
        in_memory(f"C1_Mundo_X/{name}", mutated(text, changes if name == damaged else []))
        for name, text in CLUSTER.items()
    ]
    corpus = CSTNews.find(found, LoadOptions(), Issues())
    try:
        (cluster,) = corpus.clusters()
    except SentposError:
        assert "Textos-fonte" in damaged or "C1_sumario" in damaged  # these are not layers
    else:
        assert cluster.documents


@given(st.lists(st.from_regex("[a-z]{12,20}", fullmatch=True), min_size=1, max_size=6))
def test_the_matcher_places_a_copy_in_another_case_and_punctuation(sentences):
    pieces = [f"“{sentence.upper()}”," for sentence in sentences]
    assert matcher.place(sentences, pieces).spans == [(n, n) for n in range(1, len(pieces) + 1)]


def test_the_matcher_allows_insertions_and_deletions():
    sentences = [
        "RIO - A chuva caiu ontem.",
        "Isto falta na outra cópia.",
        "O rio subiu.",
        "Ninguém saiu.",
    ]
    pieces = ["A chuva caiu", "ontem", "O rio subiu. Ninguém saiu.", "Clique para ver fotos"]
    assert matcher.place(sentences, pieces).spans == [(1, 1), (1, 1), (3, 4), (None, None)]
