"""Give each field of a corpus's table its role, and say what becomes of the rest."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain

from sentpos.loader import names
from sentpos.loader.columns import as_text
from sentpos.loader.formats.paths import Field
from sentpos.loader.formats.rows import Mapping, Output
from sentpos.loader.formats.sentence_rows import SentenceRows
from sentpos.loader.formats.tables import Rows
from sentpos.loader.formats.values import Lists, text_keys
from sentpos.loader.options import LoadOptions
from sentpos.loader.plan import Plan
from sentpos.loader.plan.sets import corpus_outputs
from sentpos.loader.plan.table import Table
from sentpos.loader.plan.tools import HARNESS_LOGS, harness_options, is_harness
from sentpos.loader.records import Issues


def corpus(table: Table, options: LoadOptions, label: str, plan: Plan) -> Mapping:
    """The roles of a corpus's fields. `label` tells this file from the others."""
    if is_harness(table):
        options = harness_options(table, options, plan)
    text = _text(table, options.text_field)
    lists = table.text_lists(text, options.text_list)
    outputs = corpus_outputs(table, text, options, label, plan) if options.summaries else []
    name, group = (
        table.named(given, flag) if given else table.usual(tiers)
        for given, flag, tiers in (
            (options.id_field, "--id-field", names.ID),
            (options.cluster_field, "--cluster-field", names.CLUSTER),
        )
    )
    texts = {field.root for field in (text, *(output.field for output in outputs))}
    title, keywords = (table.usual(tiers, but=texts) for tiers in (names.TITLE, names.KEYWORDS))
    has_lists = any(isinstance(value, list | dict) for value in table.values(text))
    kind = "tokens" if lists.tokens else lists.items.replace("unsaid", "sentences")
    if lists.items == "unsaid" and not lists.tokens and f"{text}[]" not in table.prose:
        kind = "documents" if any(path.startswith(f"{text}[]") for path in table.prose) else kind
    plan.say("source", f"{text}{f' (lists of {kind})' * has_lists}")
    plan.say("id", name or group or "each record's number, from 1")
    plan.say("cluster", *filter(None, [group]))
    plan.say("summaries", *outputs)
    plan.say("title", *filter(None, [title]))
    plain = [name, group, title, keywords, *(output.system for output in outputs)]
    used = texts | {field.root for field in plain if field and not field.steps}
    used |= HARNESS_LOGS if is_harness(table) else set()
    say_rest(table, [text, *(output.field for output in outputs)], plain, used, plan)
    plan.say("kept", *filter(None, [keywords]))
    inner = [key for key in table.keys(text) if key not in text_keys(table.keys(text))]
    is_merged = lists.items in {"paragraphs", "sentences"}
    plan.say("ignored" if is_merged else "kept", *(f"{text}.{key}" for key in inner))
    split = names.split_named_by(table.file)
    systems = () if options.system_field or not options.summaries else names.SYSTEM
    owners = [text, *filter(None, [group])]
    rows = reader(table, outputs, owners, systems, options.summary_list, plan)
    return Mapping(
        table.file, rows, text, lists, outputs, name, group, title, keywords, split, used
    )


def reader(
    table: Table,
    outputs: list[Output],
    owners: list[Field],
    systems: names.Tiers,
    lists: str | None,
    plan: Plan,
) -> Callable[[Issues], Rows]:
    """The table's rows, joined where they are sentences of a summary of the same `owners`."""
    unnamed = [] if any(output.system for output in outputs) else [*chain(*systems)]
    watched = [*map(Field, unnamed)] + [
        Field(field.root, (*field.steps, name))
        for field in (output.field for output in outputs if not output.is_keyed)
        for name in (unnamed if table.keys(field) else ())
    ]
    rows = partial(table.watched, systems=watched)
    number = next(filter(names.SENTENCE_NUMBER.fullmatch, table.names), None)
    if not owners or lists not in {None, "sentences"} or not (number or lists):
        return rows
    keys = [*owners, *(output.system for output in outputs if output.system)]
    plain = [
        at
        for at, (field, *_) in enumerate(outputs)
        if not field.steps and not any(isinstance(v, list | dict) for v in table.values(field))
    ]
    for at in plain[::-1] if number or len(plain) == len(outputs) else ():
        field = outputs[at].field
        if table.is_same_for(field, *keys) is not False:  # each row may repeat the whole summary
            continue
        if lists or (number and _numbers_sentences(table, Field(number), field, keys)):
            order = f"in the order of {number or 'the file'} (else pass --summary-list summaries)"
            plan.say("rows", f"each is a sentence of {field}, {order}")
            outputs[at] = outputs[at]._replace(lists=Lists("sentences"))
            return SentenceRows(table.file.name, rows, keys, field.root, number).rows
    return rows


def _numbers_sentences(table: Table, number: Field, field: Field, keys: list[Field]) -> bool:
    """Whether a field numbers a summary's sentences, and not the sources or all the rows."""
    numbers = list(map(as_text, table.values(number)))
    starts_again = len({*numbers}) < len(numbers)
    return table.is_same_for(number, *keys) is False and (starts_again or "sent" in field.root)


def say_rest(
    table: Table, texts: list[Field], others: Iterable[Field | None], used: set[str], plan: Plan
) -> None:
    """Say which fields become columns, and which are not read."""
    whole = {field.root for field in (*texts, *others) if field and not field.steps}
    partly = {field.root for field in texts if field.steps}
    for name in table.names:
        if name in partly:
            plan.say("ignored", f"the rest of {name}")
        elif name not in used:
            is_summary = names.OUTPUT.fullmatch(name) and table.is_prose(name)
            plan.say("kept", name + " (--summary-field would make it a set)" * bool(is_summary))
        elif name not in whole:
            plan.say("ignored", name)


def _text(table: Table, given: str | None) -> Field:
    if given:
        return table.named(given, "--text-field")
    found = table.usual(names.TEXT, "--text-field")
    if found is None:
        raise table.lack("--text-field")
    for name in table.names:
        is_rival = name in names.SOURCES - {"input"} or (
            name == "input" and not table.length(found)
        )
        if (
            is_rival
            and table.is_prose(name)
            and table.length(Field(name)) > 2 * table.length(found)
        ):
            raise table.doubt([found, name], "--text-field")
    return found
