"""Corpora of any size and shape, for timing only.

The texts of cnndm.csv, Multi-News or SciTLDR are repeated. Each round respells a third of the
longer words, the same way in article and summary, so that the vocabulary keeps growing and a column
store cannot fold the rounds into one.
"""

import csv
import json
import random
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import polars as pl

from sentpos import Corpus

LONG_WORD = re.compile(r"(?<=[A-Za-z]{3})([a-z]{3,})")
LETTERS = "bcdfghjklmnpqrtvwz"
CATEGORIES = ("world", "sport", "health", "politics", "culture")
ARTICLES_PER_LONG_DOCUMENT = 310  # about 10,000 sentences
WIDE_FIELDS, SYSTEMS = 200, 20


def _infix(rng: random.Random) -> str:
    return "".join(LETTERS[int(digit)] for digit in str(int(rng.paretovariate(0.7))))


def _cnn(data: Path) -> list[tuple[str, str]]:
    with (data / "cnndm.csv").open(encoding="utf-8", newline="") as file:
        return [(row["article"], row["highlights"]) for row in csv.DictReader(file)]


def _multi_news(data: Path) -> list[tuple[str, str]]:
    """Each document, with three sentences of its cluster's summary. These have paragraphs."""
    with (data / "multinews.jsonl").open(encoding="utf-8") as file:
        return [
            (text.replace("NEWLINE_CHAR", "\n"), ".\n".join(row["answers"][0].split(". ")[:3]))
            for row in map(json.loads, file)
            for text in re.split(r"Passage \d+:\n", row["context"])
            if len(text) > 500
        ]


def _scitldr(data: Path) -> list[tuple[str, str]]:
    with (data / "scitldr.jsonl").open(encoding="utf-8") as file:
        return [(" ".join(row["source"]), row["target"][0]) for row in map(json.loads, file)]


def articles(texts: list[tuple[str, str]], count: int, seed: int = 0) -> Iterator[dict[str, str]]:
    """Distinct news articles with their highlights."""
    originals = [(LONG_WORD.split(article), LONG_WORD.split(summary)) for article, summary in texts]
    endings = sorted({part for pair in originals for parts in pair for part in parts[1::2]})
    rng = random.Random(seed)
    respelt: dict[str, str] = {}
    for number in range(count):
        if number % len(originals) == 0:
            respelt = {e: _infix(rng) + e for e in rng.sample(endings, len(endings) // 3)}
        article, highlights = (
            "".join([respelt.get(part, part) for part in parts])
            for parts in originals[number % len(originals)]
        )
        yield {"id": f"a{number}", "article": article, "highlights": highlights}


def _records(data: Path, shape: str, count: int) -> Iterator[dict[str, object]]:
    size = {"long-documents": ARTICLES_PER_LONG_DOCUMENT, "large-clusters": 100}.get(shape, 1)
    read = {"multi-news": _multi_news, "scitldr": _scitldr}.get(shape, _cnn)
    source = articles(read(data), count * size)
    for number in range(count):
        group = list(islice(source, size))
        texts = [one["article"] for one in group]
        summary = "\n".join(one["highlights"] for one in group[::10])
        if shape == "long-documents":
            yield {"article": "\n\n".join(texts), "highlights": summary}
        elif shape == "large-clusters":
            yield {"documents": texts, "highlights": summary}
        elif shape == "systems":  # a row for each summary, which is three of the sentences
            pieces, rng = texts[0].split(". "), random.Random(number)
            for n in range(SYSTEMS):
                taken = ". ".join(rng.sample(pieces, min(len(pieces), 3)))
                yield {"id": number, "article": texts[0], "system": f"system{n}", "summary": taken}
        elif shape == "wide-csv":
            yield group[0] | {f"f{n}": (number * n) % 97 for n in range(WIDE_FIELDS)}
        else:
            yield {**group[0], "category": CATEGORIES[number % len(CATEGORIES)]}


def make(data: Path, folder: Path, shape: str, count: int) -> Path:
    """Write `count` records of a shape, unless an earlier run has."""
    suffix = {"wide-csv": ".csv", "parquet": ".parquet"}.get(shape, ".jsonl")
    path = folder / f"{shape}-{count}{suffix}"
    if not path.exists():
        draft = folder / "draft.jsonl"
        with draft.open("w", encoding="utf-8") as file:
            for record in _records(data, shape, count):
                print(json.dumps(record, ensure_ascii=False), file=file)
        if suffix == ".jsonl":
            draft.rename(path)
        else:
            frame = pl.read_ndjson(draft)
            frame.write_csv(path) if suffix == ".csv" else frame.write_parquet(path)
            draft.unlink()
    return path


def second_set(corpus: Path) -> Path:
    """Another summary set for a news corpus, to compare with: each article's opening."""
    path = corpus.with_suffix(".opening.jsonl")
    if not path.exists():
        opening = pl.col("article").str.slice(0, 300)
        pl.scan_ndjson(corpus).select("id", summary=opening).sink_ndjson(path)
    return path


def audited_links(database: Path, sets: list[str]) -> Path:
    """Four fifths of the drawn clusters' automatic links, to stand in for an audit's."""
    path = database.with_name("audited.csv")
    Corpus(database).sql(
        "select summary_id, summary_position, alignments.document_id, position from alignments "
        "join summaries using (summary_id) semi join audit_sample using (cluster_id) where "
        f"summary_set in {sets} and hash(summary_id, position) % 5 > 0"
    ).write_csv(path)
    return path
