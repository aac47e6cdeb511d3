"""Our summarizer beside sumy's, on quality and time. Both start from the same split sentences."""

import json
import re
import time
from collections.abc import Iterator
from pathlib import Path

from sumy.models.dom import ObjectDocumentModel, Paragraph, Sentence
from sumy.nlp.stemmers import Stemmer
from sumy.summarizers.lex_rank import LexRankSummarizer
from sumy.summarizers.lsa import LsaSummarizer
from sumy.summarizers.text_rank import TextRankSummarizer
from sumy.utils import get_stop_words

from sentpos import Corpus

CORPORA = {
    "cstnews.zip": "portuguese",
    "multinews.jsonl": "english",
    "cnndm.csv": "english",
    "xsum-lines": "english",
}
SUMY = {"LexRank": LexRankSummarizer, "TextRank": TextRankSummarizer, "LSA": LsaSummarizer}
CLUSTERS = """
select cluster_id, list(text order by document_order, position)
from sentences inner join documents using (document_id) group by cluster_id order by cluster_id
"""
MOST_SENTENCES = 60  # more than any reference's length; `evaluate` cuts the rest


class Words:
    """The one method of a tokenizer that sumy's sentences need. NLTK's would need a download."""

    @staticmethod
    def to_words(text: str) -> list[str]:
        return re.findall(r"\w+", text)


def _best_first(sentences, count, rating):
    """In place of sumy's selection, which puts the sentences back in text order."""
    rate = rating.get if isinstance(rating, dict) else rating
    return sorted(sentences, key=rate, reverse=True)[:count]


def compare(data: Path, folder: Path) -> Iterator[dict[str, object]]:
    """A row for each corpus and system."""
    for name, language in CORPORA.items():
        corpus = Corpus(folder / "sumy.duckdb").load(data / name, replace=True).align()
        clusters, seconds = corpus.sql(CLUSTERS).rows(), {}
        with (folder / "sumy.jsonl").open("w", encoding="utf-8") as file:
            for system, kind in SUMY.items():
                summarizer = kind(Stemmer(language))
                summarizer.stop_words = get_stop_words(language)
                summarizer._get_best_sentences = _best_first
                start = time.perf_counter()
                for cluster, texts in clusters:
                    document = ObjectDocumentModel([Paragraph(Sentence(t, Words) for t in texts)])
                    chosen = [str(sentence) for sentence in summarizer(document, MOST_SENTENCES)]
                    print(
                        json.dumps({"system": system, "id": cluster, "highlights": chosen}),
                        file=file,
                    )
                seconds[system] = time.perf_counter() - start
        corpus.add_summaries(folder / "sumy.jsonl", insist=True)  # a ranking may hold all sentences
        # Like sumy's, our time is that of applying a method. The scores are of held-out clusters.
        policy = corpus.save_policy(folder / "policy.json")
        start = time.perf_counter()
        corpus.summarize(reference_length=True, policy=policy)
        seconds["coverage"] = time.perf_counter() - start
        scores = corpus.evaluate("lead", "random", "policy", "coverage", "oracle", *SUMY)
        for (system,), rows in scores.group_by("system", maintain_order=True):
            row = {"corpus": name, "system": system}
            for metric in rows.head(2).iter_rows(named=True):
                gain = "{gain:+.3f} ({gain_low:+.3f} to {gain_high:+.3f})"
                row[metric["metric"]] = f"{metric['recall']:.3f}"
                row[f"{metric['metric']} gain over lead"] = (
                    gain.format(**metric) if metric["gain"] else ""
                )
            yield row | {"seconds": f"{seconds[system]:.2f}" if system in seconds else ""}
