"""Put the results of several databases in one table."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from sentpos.errors import InputError, QueryError
from sentpos.queries.engine.result import Result
from sentpos.queries.engine.signature import Signature


class Signatures(Signature):
    """Each corpus's signature, under its name."""

    def __str__(self) -> str:
        return "; ".join(f"{name}={signature}" for name, signature in self.items())


def names(paths: Sequence[Path]) -> list[str]:
    """The files' stems, with as many of their folders as it takes to tell them apart."""
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError("--db names one database twice.")
    whole = [path.parent.resolve() / path.name for path in paths]
    stems = [path.with_suffix("") for path in whole]
    parts = [
        (path if stems.count(stem) > 1 else stem).parts
        for path, stem in zip(whole, stems, strict=True)
    ]

    def name(own: tuple[str, ...]) -> str:
        endings = (own[-size:] for size in range(1, len(own)))
        unique = (end for end in endings if sum(one[-len(end) :] == end for one in parts) == 1)
        return "/".join(next(unique, own))

    return list(map(name, parts))


def methods(links: str | None, count: int) -> list[str | None]:
    """The link method for each of so many databases: one for all, or a list with one each."""
    if not links or "," not in links:
        return [links] * count
    if len(each := links.split(",")) != count:
        raise InputError(f"--links names {len(each)} methods for {count} databases.")
    return [method.strip() for method in each]


def stack(results: Mapping[str, Result], *, may_mix: bool) -> Result:
    """One result with a `corpus` column, in which each row names its set and link method."""
    used = {name: _method(result.signature) for name, result in results.items()}
    is_mixed = len(set(used.values())) > 1
    if is_mixed and not may_mix:
        each = ",".join(result.signature.get("links", "") for result in results.values())
        listed = "; ".join(f"{name}: {method}" for name, method in used.items())
        raise QueryError(
            f"the corpora have different links ({listed}). Choose one method with --links; "
            "`sentpos align --replace` gives a corpus the newest auto links. Or ask for the mix "
            f"with --links {each}."
        )
    rows: list[dict[str, Any]] = []
    columns = dict.fromkeys(["corpus"])
    for name, result in results.items():
        own = [_renamed(column) for column in result.columns]
        sets, links = result.signature.get("summaries", ()), result.signature.get("links")
        basis = {"summary_set": ", ".join(sets), "links": links}
        if "links" in own:  # a count, in links-per-summary-sentence
            basis["link_method"] = basis.pop("links")
        basis = {key: value for key, value in basis.items() if value and key not in own}
        columns |= dict.fromkeys([*own, *basis])
        rows += (
            {"corpus": name, **dict(zip(own, row, strict=True)), **basis} for row in result.rows
        )
    return Result(
        list(columns),
        [tuple(map(row.get, columns)) for row in rows],
        Signatures({name: result.signature for name, result in results.items()}),
        about=_about(results, is_mixed=is_mixed),
        notes=[f"{name}: {note}" for name, result in results.items() for note in result.notes],
    )


def _renamed(column: str) -> str:
    return f"by_{column}" if column == "corpus" else column


def _method(signature: Signature) -> str:
    """Two versions of the aligner are two methods. An audit corrects either to the same thing."""
    links = signature.get("links", "")
    return str(links if "corrected" in signature else signature.get("aligner", links))


def _about(results: Mapping[str, Result], *, is_mixed: bool) -> dict[str, Any]:
    abouts = {name: result.about for name, result in results.items()}
    about = dict(next(iter(abouts.values())))
    about["groups"] = ["corpus", *map(_renamed, about["groups"])]
    about["basis"] = "; ".join(f"{name}, {one['basis']}" for name, one in abouts.items())
    about["is_long"] = any(one.get("is_long") for one in abouts.values())
    about["corpora"] = {
        name: f"{name}, {_method(result.signature)} links" if is_mixed else name
        for name, result in results.items()
    }
    if len({one.get("baseline") for one in abouts.values()}) > 1:
        each = (f"{one['first_set'] or one['baseline']} in {name}" for name, one in abouts.items())
        about |= {"baseline": " and ".join(each), "first_set": None}
    return about
