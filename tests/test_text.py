import unicodedata

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentpos import InputError
from sentpos.text import language, words
from sentpos.text.sentences import split
from sentpos.text.words import Vocabulary, first_words, tokenize

PIECES = ["Rain", "fell", "Dr.", "U.S.", "1)", "é", "下雨", *".!?\"'()“”•。,", " ", " ", "\n", "\t"]
prose = st.lists(st.sampled_from(PIECES), max_size=40).map("".join) | st.text(max_size=60)

WRAPPED = (
    "The river rose above the old bridge on Monday and the\nroads around it were closed by "
    "the county police of\nTarnwick until dawn. Banks shut."
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The river rose above the\nold bridge. Roads closed.", 2),
        (WRAPPED, 2),
        ("Rain fell\nRoads closed\nBanks shut", 3),
        ("rain fell\nroads closed", 2),
        ("Ann: are you coming\nbob: yes", 2),
        ("The report reached Dr. Lee. Roads closed.", 2),
        ('A 12" pipe burst. Roads closed. Banks shut. The 3" one held.', 4),
        ("hey are you coming tonight\nyes at 8.\nGreat. See you.", 4),
        ("They have a plan B. Officials said so.", 2),
        ("ROADS ARE CLOSED. STAY HOME.", 2),
        ('"Is it safe?" he asked. "Go home." Nobody moved.', 3),
        (
            "It rained (a lot. Roads closed. Banks shut. "
            + "Nobody moved. " * 9
            + "Then) it ended.",
            13,
        ),
        ("Do this. 1) Rain fell. It hurt. 2) Roads shut. So bad.", 5),
        ("• Rain fell. It hurt. • Roads shut. So bad.", 4),
        ("It holds (Lee et al. 2010) in general. Roads closed.", 2),
        ("He left last season.The club said so.", 2),
        ("**Roads closed.** Banks shut.**", 2),
        ("他说：“下雨了。”道路关闭了！", 2),
    ],
)
def test_sentence_count(text, expected):
    assert len(split(text, "en").texts) == expected


def test_a_word_that_is_broken_twice_is_closed_at_both_hyphens():
    text = "It was a long and rather slow inter-\nnational-\nization of the old port."
    whole = "It was a long and rather slow internationalization of the old port."
    assert split(text, "en").texts == [whole]


def test_release_markup_leaves_offsets_true():
    text = "Flood warning NEWLINE_CHAR NEWLINE_CHAR Rain fell. Roads closed."
    result = split(text, "en")
    assert result.texts == ["Flood warning", "Rain fell.", "Roads closed."]
    assert result.paragraphs == [1, 2, 2]
    assert result.starts == [text.index(sentence) for sentence in result.texts]


@given(prose)
def test_splitting_loses_nothing_and_offsets_point_at_the_sentences(text):
    def visible(value):
        return "".join(value.replace("\0", " ").split())

    result = split(text, "en")
    kept = zip(result.starts, result.lengths, result.texts, strict=True)
    pieces = sorted([*((a, a + n, s) for a, n, s in kept), *(one[1:] for one in result.asides)])
    assert visible("".join(piece for _, _, piece in pieces)) == visible(text)
    for start, end, piece in pieces:
        assert piece and visible(text[start:end]) == visible(piece)
    assert not any(character.isalnum() for one in result.asides for character in one.text)


def test_turkish_capitals_fold_to_their_own_small_letters():
    vocabulary = Vocabulary("tr", [])
    keys = vocabulary.encode(pl.Series(["İSTANBUL ILIK istanbul ılık"])).to_list()[0]
    assert vocabulary.frame()["word"].gather(keys).to_list() == ["istanbul", "ılık"] * 2


def test_tokens():
    given_texts = [
        "Avó, AVÔ!",
        unicodedata.normalize("NFD", "Ação"),
        "Река 12-го",
        "下雨了 OK",
        "--",
    ]
    expected = [["avó", "avô"], ["ação"], ["река", "12", "го"], ["下雨", "雨了", "ok"], []]
    assert tokenize(pl.Series(given_texts)).to_list() == expected


@given(st.lists(st.lists(prose, max_size=5), min_size=1, max_size=3))
def test_keys_give_the_tokenizers_words_in_every_batch(batches):
    vocabulary = Vocabulary("en", ["fell"], ["zebra", "aardvark"])
    for batch in batches:
        given_texts = pl.Series(batch, dtype=pl.String)
        keys, expected = vocabulary.encode(given_texts), tokenize(given_texts).to_list()
        known = vocabulary.frame()["word"].to_list()
        assert known[:2] == ["zebra", "aardvark"] and len(known) == len(set(known))
        assert [[known[key] for key in row] for row in keys.to_list()] == expected
        content = [(row, known[word]) for row, word, _ in vocabulary.content(keys).rows()]
        assert content == [(n, w) for n, row in enumerate(expected) for w in row if w != "fell"]


def test_first_words():
    cut = first_words(pl.Series(['"Well-known roads closed."', "Rain fell."]), pl.Series([3, 2]))
    assert cut.to_list() == ['"Well-known roads', "Rain fell."]


def test_languages():
    assert [language.normalize(name) for name in ("pt-BR", "Portuguese", "nb")] == [
        "pt",
        "pt",
        "no",
    ]
    assert language.stemmer("pt")(["estradas"]) == ["estrad"]
    assert language.stemmer("zh")(["下雨"]) == ["下雨"]
    with pytest.raises(InputError, match="unknown language"):
        language.normalize("klingonese")


@pytest.mark.parametrize(
    "code",
    "ar ca cs da de el en eo es et eu fa fi fr ga hi hu hy id it lt ne nl no pl pt ro ru sr sv ta tr yi".split(),
)
def test_each_snowball_language_has_its_stemmer(code):
    assert language.normalize(code) == code
    assert language.stemmer(code) is not list


def test_our_stop_lists_hold_no_content_words():
    stop = set(words.parse_stop_list(language.stop_list("pt")))
    assert {"de", "não", "foram"} <= stop
    assert not stop & {"pessoas", "estado", "trabalho", "ano", "dois", "grupo"}
