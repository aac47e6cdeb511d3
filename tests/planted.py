"""Corpora whose links are planted, so that the right answer is known."""

import random

from helpers import nonsense


def corpus(load, sets, clusters=100, length=lambda rng: rng.randint(12, 30), seed=2, **fields):
    """Each set links to the positions that its function draws, in that order.

    A draw of None leaves the cluster without a summary, and a position of 0 a sentence without a
    link. Each function in `fields` gives a document's field from the cluster's number.
    """
    rng, records, links = random.Random(seed), [], []
    for cluster in range(clusters):
        size, summaries = length(rng), {}
        rng.cluster = cluster
        for name, draw in sets.items():
            if (positions := draw(rng, size)) is not None:
                summaries[name] = ["Five words are in here."] * len(positions)
                links += [
                    {
                        "id": cluster,
                        "summary_set": name,
                        "summary_position": n,
                        "position": position,
                    }
                    for n, position in enumerate(positions, 1)
                    if position
                ]
        own = {name: field(cluster) for name, field in fields.items()}
        sentences = [nonsense(rng, 2) for _ in range(size)]
        records.append({"id": cluster, "sentences": sentences, "highlights": summaries, **own})
    return load(records, language="en").add_links(links, complete=True)


def early(count):
    return lambda rng, length: sorted(1 + int(length * rng.random() ** 2) for _ in range(count))


def anywhere(count):
    return lambda rng, length: sorted(rng.sample(range(1, length + 1), count))


def within(count, start, stop):
    """Positions between these fractions of the document."""
    return lambda rng, length: sorted(
        rng.sample(range(round(start * length) + 1, round(stop * length) + 1), count)
    )


def edges(rng, length):
    return sorted(rng.sample(range(1, 4), 2) + rng.sample(range(length - 2, length + 1), 2))
