"""The usual names of fields, files and folders, and what they stand for."""

import re
from collections.abc import Collection, Iterable

from sentpos.loader.files import File
from sentpos.loader.records import REFERENCE

Tiers = tuple[list[str], ...]


def _tiers(*tiers: str) -> Tiers:
    """A later tier counts only if no name of an earlier one is there."""
    return tuple(tier.split() for tier in tiers)


TEXT = _tiers(
    "article articles document documents text texto dialogue article_text source_text",
    "sentences paragraphs doc docs texts sources src body story content context report passage",
    "source",
    "input",
)
SUMMARY = _tiers(
    "highlights summary summaries reference references reference_summary resumo sumário",
    "target targets tgt abstract abstract_text answers tldr gold",
    "output",
)
ID = _tiers("id", "document_id doc_id article_id paper_id uid guid custom_id")
CLUSTER = _tiers("cluster_id cluster")
SYSTEM = _tiers(
    "summary_set", "system model llm system_name model_name system_id model_id summarizer"
)
ADDED_SYSTEM = (*SYSTEM, ["method"])
INNER_SYSTEM = (*SYSTEM, ["policy"])  # beside the text, in a summary's own object
TITLE = _tiers("title", "headline titulo título")
KEYWORDS = _tiers("keywords keyphrases")

SOURCES = {name for tier in TEXT for name in tier}
SUMMARIES = {name for tier in SUMMARY for name in tier}
IDS = [name for tier in ID for name in tier]
# What people wrote, and what a system may have: a summary can be either.
REFERENCES = SUMMARIES - {"summary", "summaries", "resumo", "sumário", "output"}
OUTPUT = re.compile(
    r"(.+_)?(summary|summaries|resumo|sumário|pred|predict|prediction|predictions|predicted|"
    r"generated|generation|output|outputs|hypothesis|hyp|decoded|candidate|completion|"
    r"response)(_text)?(_[a-z]|_?\d+)?"
)
# The number of a row's sentence in its summary.
SENTENCE_NUMBER = re.compile(
    r"((summary_|summ_)?sent(ence)?_(idx|index|id|number|num|no|position)|summary_position)"
)
# Fields that tell a source's summaries apart without naming who wrote them.
NOT_SYSTEMS = re.compile(r"id$|label|rating|score|annotator|worker|rater|judge|writer|author")

# What the lists under a name hold.
TEXT_LISTS = {
    "sentences": "sentences",
    "paragraphs": "paragraphs sections dialogue turns utterances messages transcript transcripts",
    "documents": "documents articles docs texts sources",
}
SEVERAL_SUMMARIES = re.compile(
    r"target|(.+_)?(summaries|references|refs|targets|answers|predictions|outputs|candidates|"
    r"responses|generations|completions|hypotheses)"
)
SENTENCE_LISTS = {"highlights", "sentences", "abstract", "abstract_text"}

# The fields of links and layers, with their other names.
KEYS = {
    key: [key, *others.split()]
    for key, others in {
        "document_id": "document doc doc_id article_id paper_id document_id_a document_id_1 "
        "source_document_id",
        "cluster_id": "cluster id",
        "document_order": "document_number",
        "position": "sentence sentence_number sentence_position document_position source_position "
        "source_sentence position_a position_1",
        "start": "document_start source_start start_char char_start begin",
        "end": "document_end source_end end_char char_end",
        "summary_position": "summary_sentence",
        "summary_start": "",
        "summary_end": "",
        "summary_set": " ".join(SYSTEM[1]),
        "summary_id": "",
        "summary_number": "",
        "target_document_id": "target_document other_document_id document_id_b document_id_2",
        "target_position": "target_sentence other_position position_b position_2",
        "method": "",
        "score": "",
    }.items()
}
# Fields that say whether a row of links is a link at all, and what they say it with.
VERDICT = re.compile(
    r"(.+_)?(label|link|linked|aligned|match|supported|supports|relevant|correct|verdict)|gold"
)
YES = re.compile(r"1(\.0+)?|true|yes|y|positive|aligned|linked|supported|relevant")
NO = re.compile(
    r"0(\.0+)?|-1|false|no|n|none|negative|irrelevant|un(aligned|linked|supported|related)|"
    r"no[nt]?[ _-].+|neutral|contradiction"
)
SENTENCE_TEXT = ("text", "sentence_text", "sentence")
# A layer's fields that quote what a row marks, and those that repeat the summary around it.
QUOTE = (*SENTENCE_TEXT, *"summary_span summary_sentence span span_text error_span quote".split())
SUMMARY_COPY = ("summary", "summary_text")
# Keys that can only count in a source, and words in the name of any field that gives a place.
IN_SOURCE = re.compile(r"(source|document)_(start|end|position|sentence)")
PLACE_WORDS = set(
    "start starts begin end ends offset offsets span spans sent sentence sentences position "
    "quote text claim claims segment token".split()
)

# Words in the names of files and folders.
SOURCE_WORDS = set(
    "source sources src document documents docs article articles texts input inputs".split()
)
REFERENCE_WORDS = set(
    "target targets tgt reference references ref refs gold highlights abstract abstracts".split()
)
SUMMARY_WORDS = REFERENCE_WORDS | {"summary", "summaries"}
SYSTEM_FOLDERS = {"summaries", "systems", "outputs", "predictions"}
LINK_WORDS = {"links", "alignments"}
SPLITS = {"train": "train", "test": "test"} | dict.fromkeys(
    ["dev", "val", "valid", "validation"], "validation"
)
NOTES = re.compile(r"(?i:readme|licen[cs]e|copying|citation|changelog)(\.\w+)?|(README|LICEN.E).*")
# What Hugging Face keeps beside a saved dataset.
BOOKKEEPING = re.compile(r"(dataset_infos?|dataset_dict|state)\.json|cache-\w+\.arrow")

# What a training run leaves beside its predictions.
MODEL_FILES = re.compile(
    r"(merges|vocab)\.(txt|json)|(tokenizer.*|special_tokens_map|added_tokens|(.+_)?config)\.json|"
    r".+\.(safetensors|bin|pth?|ckpt|model|jinja)|events\.out\.tfevents.*"
)


def words_of(name: str) -> list[str]:
    """The lower-cased words of a name."""
    return re.findall(r"[a-z]+", name.lower())


def split_named_by(file: File) -> str | None:
    """The split in a name such as `test-00000-of-00002.parquet` or `val.source`."""
    named = {SPLITS[word] for part in file.parts[-2:] for word in words_of(part) if word in SPLITS}
    return named.pop() if len(named) == 1 else None


def notes(files: Collection[File]) -> set[str]:
    """The names of the files that only describe a corpus. Deeper down, `license.txt` is a text."""
    top = min(len(file.parts) for file in files)
    return {
        file.name
        for file in files
        if BOOKKEEPING.fullmatch(file.parts[-1])
        or (
            NOTES.fullmatch(file.parts[-1])
            and (len(file.parts) == top == 1 or not file.stem.islower())
        )
    }


def summary_sets(labels: Iterable[str], shared: Collection[str] = ()) -> dict[str, str]:
    """The set of each file or folder whose name says that it holds summaries.

    `ref1` and `human_summaries` are the reference, and `gpt_summaries` is gpt. Words that are
    `shared` with the source's name tell nothing.
    """
    plain = {*SUMMARY_WORDS, *SPLITS, *shared, "human", "txt", "text", ""}
    own = {}
    for label in labels:
        parts = re.split(r"([._ -]+)", label)
        kept = [
            gap + word
            for gap, word in zip(["", *parts[1::2]], parts[::2], strict=True)
            if word.lower().rstrip("0123456789") not in plain or (word.isdigit() and gap == ".")
        ]
        own[label] = "".join(kept).strip("._ -") if re.search(r"[^\W\d]", "".join(kept)) else ""
    human = {label for label in own if {*words_of(label)} & {*REFERENCE_WORDS, "human"}}
    if len(own) == 1:
        return dict.fromkeys(own, REFERENCE)
    return {
        label: name or (REFERENCE if label in human or not human else "summaries")
        for label, name in own.items()
    }


def told_apart(paths: Iterable[tuple[str, ...]]) -> dict[tuple[str, ...], str]:
    """A name for each path: its last part, or if that is shared, the parts in which they differ."""
    distinct = list(dict.fromkeys(paths))
    names = {}
    for path in distinct:
        rivals = [other for other in distinct if other[-1] == path[-1] and other != path]
        own = [part for n, part in enumerate(path) if any(o[n : n + 1] != (part,) for o in rivals)]
        if rivals and any(other[-1] != path[-1] for other in distinct):
            own.append(path[-1])
        names[path] = "/".join(dict.fromkeys(own)) or path[-1]
    return names
