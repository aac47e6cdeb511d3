"""Add a user's links: sentence numbers, character spans, or what the audit page saved."""

import math

from sentpos.errors import InputError
from sentpos.loader import names
from sentpos.loader.add import Addition, keys
from sentpos.loader.add.keys import Keys, UnmatchedError
from sentpos.loader.add.links import audit_file, staging
from sentpos.loader.add.summary_finder import SummaryFinder
from sentpos.loader.checks import annotations
from sentpos.loader.columns import as_text
from sentpos.loader.options import LinkOptions
from sentpos.loader.plan import Plan, listed
from sentpos.loader.records import Issues, Row
from sentpos.progress import log
from sentpos.queries.engine.audit import MANUAL


def add(addition: Addition, options: LinkOptions) -> None:
    """Store the file's links, and mark the summaries that it names as examined."""
    connection, file, issues = addition.connection, addition.file, addition.issues
    table = keys.KeyedTable(file, [key for key in names.KEYS if not key.startswith("target")])
    if "audit_hash" in table.table.names:
        audit_file.add(addition, table, options)
        return
    given = set(table.keys)
    spans = {side: {f"{side}start", f"{side}end"} <= given for side in ("summary_", "")}
    if not given & {"document_id", "cluster_id", "summary_id"} or not all(
        is_span or f"{side}position" in given for side, is_span in spans.items()
    ):
        raise InputError(
            f"{file.name} has the fields {listed(table.table.names, 800)}. Links need document_id "
            "(or cluster_id and document_order), position (or document_start and document_end), "
            "and summary_position (or summary_start and summary_end)."
        )
    index = Keys(connection)
    finder, plan = SummaryFinder(connection, index, options.summaries), Plan()
    plan.say("links", file.name)
    plan.say(
        "set",
        (table.keys.get("summary_id") and "that of each summary_id")
        or (
            f"each row's {table.keys['summary_set']}" if "summary_set" in given else finder.default
        ),
    )
    values = _values(table, with_method=bool(options.method))
    method = _one_method(table, options.method, values.pop("method", set()))
    plan.say("method", method or "each row's method")
    verdict = _verdict(table, values, insist=options.insist)
    plan.say("verdict", *[f"{verdict} (rows that it denies are no links)"] * bool(verdict))
    table.show(plan, "ignored", options, but=verdict)
    if options.dry_run:
        return
    if any(spans.values()):
        annotations.spans(connection, file.name, insist=options.insist)
    zero_based, staged = options.zero_based, []
    for line, place, row in table.rows(issues):
        try:
            document = index.document(finder.with_cluster(row, place), place)
            link = [
                line,
                method or as_text(row.get("method")) or options.method or MANUAL,
                _score(row, place),
            ]
            is_link = not (verdict and names.NO.fullmatch(keys.word(row.get(verdict))))
            link += [is_link, finder.find(row, document, place), document.key]
            for side, is_span in spans.items():
                name = f"{side}position"
                link += (
                    keys.span(row, side, place)
                    if is_span
                    else [keys.position(row, name, place, zero_based=zero_based), 0]
                )
            staged.append(link)
        except UnmatchedError as reason:
            issues.add(file.name, line, "dangling-link", f"{reason}; set aside")
    frame = staging.resolve(connection, staged, spans)
    lost = connection.execute(
        "select line from staged anti join resolved using (row) where is_link order by 1"
    ).fetchall()
    for (line,) in lost:
        issues.add(file.name, line, "dangling-link", "no such sentence or span; set aside")
    if len(lost) == len(staged):
        raise InputError(
            f"no link in {file.name} fits this database. Line {issues.rows[-1][1]}: "
            f"{issues.rows[-1][3]}."
        )
    if options.complete:
        staging.complete(connection, insist=options.insist)
    count = staging.store(connection, replace=options.replace, may_repeat=False)
    annotations.links(connection, file.name, issues, lost=len(lost), insist=options.insist)
    if denied := len(frame) - frame["is_link"].sum():
        issues.add(file.name, None, "not-a-link", f"{verdict} denies {denied:,} rows; left out")
    log.info(f"Added {count:,} links.")


def _values(table: keys.KeyedTable, *, with_method: bool) -> dict[str, set[str | None]]:
    """What each possible verdict holds, and `method` if wanted, from one pass over the file."""
    fields = [name for name in table.table.names if names.VERDICT.fullmatch(name)]
    fields += ["method"] * (with_method and "method" in table.keys)
    values: dict[str, set[str | None]] = {name: set() for name in fields}
    for *_, row in table.rows(Issues()) if fields else ():
        for name in fields:
            values[name].add(as_text(row.get(name)))
    return values


def _one_method(table: keys.KeyedTable, chosen: str | None, named: set[str | None]) -> str | None:
    """The method of all rows, unless each names its own. --method renames, but never merges."""
    if "method" not in table.keys:
        return chosen or MANUAL
    if None in named:  # then it only fills the gaps
        return None
    if len(named) > 1:
        raise InputError(
            f"{table.table.file.name} holds links of several methods, which --method would merge. "
            "Leave it out, or add one method's rows at a time."
        )
    return chosen


def _verdict(
    table: keys.KeyedTable, values: dict[str, set[str | None]], *, insist: bool
) -> str | None:
    """The field that tells links from the pairs that were judged to be none."""
    said = {name: set(map(keys.word, held)) for name, held in values.items()}
    denying = [name for name in said if any(map(names.NO.fullmatch, said[name]))]
    for name in denying:
        is_plain = all(names.YES.fullmatch(w) or names.NO.fullmatch(w) for w in said[name])
        if is_plain and len(denying) == 1:
            return name
        if not insist:
            raise InputError(
                f"{table.table.file.name}: some rows may be no links, as {name} holds "
                f"{listed(map(repr, sorted(said[name])))}. Remove those, or give one label of 1 or "
                "0. If every row is a link, pass --insist."
            )
    return None


def _score(row: Row, place: str) -> float | None:
    text = as_text(row.get("score"))
    try:
        score = float(text.replace(",", ".")) if text else math.nan
    except ValueError as error:
        raise InputError(f"{place}: score must be a number, not '{text}'.") from error
    return score if math.isfinite(score) else None
