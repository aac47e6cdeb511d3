"""Random orders that are balanced across a cluster's copies."""

import random
from collections.abc import Iterator
from itertools import chain, islice


def balanced(units: int, copies: int, rng: random.Random) -> list[list[int]]:
    """Orders of the numbers from 1 to `units`. Taken alone, each is uniformly random."""
    blocks = units if units < 2 * copies else copies
    squares = (_square(units, blocks, rng) for _ in range(copies))
    return list(islice(chain.from_iterable(squares), copies))


def _square(units: int, blocks: int, rng: random.Random) -> Iterator[list[int]]:
    """A Latin square: the units are dealt into equal blocks, and each visits every stretch once.

    Mirrored orders would balance better, but keep the ends at the ends. A system that takes both
    ends would then seem to know its sentences again.
    """
    dealt, size = rng.sample(range(1, units + 1), units), units // blocks
    stretches = rng.sample(range(blocks), blocks)
    for shift in rng.sample(range(blocks), blocks):
        starts = ((stretch + shift) % blocks * size for stretch in stretches)
        order = [unit for start in starts for unit in rng.sample(dealt[start : start + size], size)]
        for unit in dealt[blocks * size :]:
            order.insert(rng.randint(0, len(order)), unit)
        yield order
