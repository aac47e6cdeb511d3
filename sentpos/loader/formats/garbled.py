"""Mend text whose UTF-8 was once read as a one-byte encoding and saved again."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, islice

from sentpos.loader.records import Cluster, Document, Issues, Summary, Text

KIND = "double-encoded"
DETAIL = "text such as 'Ã©' was mended to 'é'"
SAMPLE = 100  # records
LEAST_SHARE = 0.8  # of the texts with any letter outside ASCII; web corpora have a few anyway
# A letter of UTF-8, as Latin-1 or Windows-1252 shows its bytes.
LETTER = re.compile(r"[\xc2-\xf4][\x80-\xbfŒœŠšŸŽžƒˆ˜–—‘’‚“”„†‡•…‰‹›€™]")


def mended(text: str) -> str:
    """The text as it was written. A sound one shows that at its first letter outside ASCII."""
    try:
        text.encode("ascii")
    except UnicodeEncodeError as error:
        if LETTER.match(text, error.start):
            import ftfy

            return ftfy.fix_encoding(text)
    return text


def is_usual(texts: Iterable[Text]) -> bool:
    """Whether these texts were garbled as a whole, by the way in which they were saved."""
    whole = (text if isinstance(text, str) else " ".join(text) for text in texts)
    telling = [text for text in whole if not text.isascii()]
    return sum(mended(text) != text for text in telling) >= max(LEAST_SHARE * len(telling), 2)


def clusters(given: Iterator[Cluster], issues: Issues) -> Iterator[Cluster]:
    """The clusters, mended in each file that needs it. Files of one record are judged together."""
    for _, same in groupby(given, lambda cluster: cluster.file if cluster.line else ""):
        head = list(islice(same, SAMPLE))
        needs_it = is_usual(one.text for cluster in head for one in _owners(cluster))
        if needs_it:
            issues.add(head[0].file, None, KIND, DETAIL)
        for cluster in chain(head, same):
            if needs_it:
                _mend(cluster)
            yield cluster


def summaries(given: Sequence[Summary], issues: Issues) -> None:
    """Mend the added sets that need it."""
    sets = defaultdict(list)
    for summary in given:
        sets[summary.set].append(summary)
    for name, own in sets.items():
        if is_usual(summary.text for summary in own[:: len(own) // (10 * SAMPLE) + 1]):
            issues.add(None, None, KIND, f"in the set {name}, {DETAIL}")
            for summary in own:
                summary.text = _mended(summary.text)


def _owners(cluster: Cluster) -> list[Document | Summary]:
    return [*cluster.documents, *cluster.summaries]


def _mend(cluster: Cluster) -> None:
    cluster.category = cluster.category and mended(cluster.category)
    for owner in _owners(cluster):
        owner.text = _mended(owner.text)
        owner.fields = {k: mended(v) if isinstance(v, str) else v for k, v in owner.fields.items()}
    for one in cluster.documents:
        one.title, one.keywords, one.source = (
            text and mended(text) for text in (one.title, one.keywords, one.source)
        )


def _mended(text: Text) -> Text:
    return mended(text) if isinstance(text, str) else list(map(mended, text))
