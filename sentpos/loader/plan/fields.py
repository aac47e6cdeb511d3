"""Decide which field of a table is the source, the id, the system and the summary."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

from sentpos.errors import InputError
from sentpos.loader import names
from sentpos.loader.columns import as_text
from sentpos.loader.formats.paths import Field, field_name
from sentpos.loader.formats.rows import Mapping, Output
from sentpos.loader.formats.sentence_rows import SentenceRows
from sentpos.loader.formats.tables import Rows
from sentpos.loader.formats.values import Lists, is_keyed, text_keys
from sentpos.loader.options import LoadOptions, SummaryOptions
from sentpos.loader.plan import Plan, listed
from sentpos.loader.plan.table import Table
from sentpos.loader.records import REFERENCE, Issues

NO_SYSTEM, BY_FILE = "none", "file"  # what --system-field can be, besides a field
BOTH = ", or several for a set of each"
BATCH_ANSWERS = (
    "response.body.choices[0].message.content",
    "response.body.output[-1].content[0].text",
)
HARNESS_ANSWER = "filtered_resps[0]"
HARNESS_LOGS = {"arguments", "resps", "doc_hash", "prompt_hash", "target_hash", "metrics", "doc"}


def is_harness(table: Table) -> bool:
    """Whether these are lm-evaluation-harness samples."""
    return {"doc_id", "doc", "filtered_resps"} <= table.names.keys()


def corpus(table: Table, options: LoadOptions, label: str, plan: Plan) -> Mapping:
    """The roles of a corpus's fields. `label` tells this file from the others."""
    if is_harness(table):
        options = _harness(table, options, plan)
    text = _text(table, options.text_field)
    lists = table.text_lists(text, options.text_list)
    outputs = _outputs(table, text, options, label, plan) if options.summaries else []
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


def _harness(table: Table, options: LoadOptions, plan: Plan) -> LoadOptions:
    def inner(usual: Iterable[str]) -> str | None:
        return next((f"doc.{name}" for name in usual if table.find(f"doc.{name}")), None)

    plan.say("format", "lm-evaluation-harness samples")
    return replace(
        options,
        text_field=options.text_field or inner(name for tier in names.TEXT for name in tier),
        summary_field=options.summary_field or ["target", HARNESS_ANSWER],
        id_field=options.id_field or inner(names.IDS) or "doc_id",
    )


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


def _outputs(
    table: Table, text: Field, options: LoadOptions, label: str, plan: Plan
) -> list[Output]:
    systems = options.system_field
    system = None if systems else table.system(names.SYSTEM)
    if system and _is_attribute(table, system, text):
        system = None
    fields = [table.named(name, "--summary-field") for name in options.summary_field]
    if not fields:
        fields = _summary_fields(table, text, by_system=bool(system or {*systems} - {NO_SYSTEM}))
    usual = [field for field in fields if str(field) in names.SUMMARIES]
    human = [field for field in fields if _is_reference(field)]
    by_system = [field for field in fields if field not in human] or fields
    if len(by_system) > 1 and not human and (system or len(systems) == 1):
        # Beside the systems' own field, a plain `summary` that their rows share is the reference.
        human = [field for field in usual if table.is_same_for(field, text) is not False][:1]
        by_system = [field for field in by_system if field not in human]
    sets = dict(zip(fields, _set_names(fields, label), strict=True))
    for reference in next((one for one in (human, usual, fields) if len(one) == 1), ()):
        sets[reference] = REFERENCE
    return outputs_of(table, sets, by_system, systems, system, label, options.summary_list, plan)


def outputs_of(
    table: Table,
    sets: dict[Field, str],
    by_system: list[Field],
    given: Sequence[str],
    usual: Field | None,
    label: str,
    lists: str | None,
    plan: Plan,
) -> list[Output]:
    """Give each summary field its set, or the field that names its sets."""
    if len(given) > 1 and len(given) != len(by_system):
        raise InputError("give --system-field once, or once for each --summary-field of a system.")
    systems: dict[Field, Field | None] = {}
    for number, field in enumerate(by_system):
        name = given[min(number, len(given) - 1)] if given else None
        if name and name.lower() in {NO_SYSTEM, BY_FILE} and not table.find(name):
            sets[field] = label if name.lower() == BY_FILE else sets[field]
        elif name:
            inner = None if table.find(name) else table.inner(field, name)
            systems[field] = inner or table.named(name, "--system-field")
        else:  # as in summary_a and model_a
            twins = tuple([f"{n}_{field.root.split('_')[-1]}" for n in t] for t in names.SYSTEM)
            systems[field] = _inner_system(table, field) or table.system(twins) or usual
    named = [system for system in systems.values() if system]
    if len(set(named)) < len(named):
        raise InputError(
            f"{table.file.name}: {named[0]} cannot name the sets of several summary fields. Pass "
            f"one --summary-field, or a --system-field for each of {listed(by_system)}, in that "
            f"order: {named[0]} for the systems' field, and {NO_SYSTEM} for the others."
        )
    outputs = []
    for field, name in sets.items():
        system, keyed = systems.get(field), _is_keyed(table, field)
        lacks = bool(system and name) and any(system and system.root not in r for r in table.sample)
        held = Lists(lists or "sentences")
        if not (keyed and None in field.steps):
            held = table.summary_lists(field, lists, plan)
        outputs.append(Output(field, held, name, system, keyed, lacks))
    return outputs


def _is_keyed(table: Table, field: Field) -> bool:
    return any(is_keyed(field.get(row)) or field.by_key(row) for row in table.sample)


def _inner_system(table: Table, field: Field) -> Field | None:
    if _is_keyed(table, field):
        return None
    found = (table.inner(field, name) for tier in names.INNER_SYSTEM for name in tier)
    return next(filter(None, found), None)


def _summary_fields(table: Table, text: Field, *, by_system: bool) -> list[Field]:
    written = [Field(name) for name in written_by_systems(table) if name != text.root]
    marked = [  # as gold_summary is
        Field(name)
        for name in filter(names.OUTPUT.fullmatch, table.names)
        if _is_reference(Field(name)) and table.is_prose(name)
    ]
    if by_system:
        human = table.usual(tuple([n for n in t if n in names.REFERENCES] for t in names.SUMMARY))
        human = human or next(iter(marked), None)
        plain = [field for field in written if field.root in names.SUMMARIES]
        if not human and len(written) == 2 and len(plain) == 1:
            if table.is_same_for(plain[0], text):
                return written
            raise table.doubt(
                written, "--summary-field", f", or both if {plain[0]} is the reference"
            )
        if len(written) > 1:
            raise table.doubt(written, "--summary-field")
        rivals = [n for n in table.names if table.is_prose(n) and n not in names.SOURCES]
        rivals = [n for n in rivals if not table.usual(names.TITLE) == Field(n) != human]
        if human and not written and len(rivals) > 1:
            raise table.doubt(rivals, "--summary-field")
        if human or written:
            return [*filter(None, [human]), *written]
    for tier in names.SUMMARY:
        if found := [Field(name) for name in tier if name in table.names and name != text.root]:
            found += marked if not _is_reference(found[0]) else []
            if len(found) > 1:
                raise table.doubt(found, "--summary-field", BOTH)
            return found
    if not marked + written:
        raise table.lack("--summary-field")
    return marked + written


def written_by_systems(table: Table) -> list[str]:
    """The fields whose names say that they hold a system's summaries."""
    return [
        name
        for name in table.names
        if names.OUTPUT.fullmatch(name)
        and not _is_reference(Field(name))
        and (table.is_prose(name) or "_" not in name)
    ]


def _is_reference(field: Field) -> bool:
    words = {word for name in field.names for word in name.split("_")}
    return (
        str(field) in names.REFERENCES
        or bool(words & {"reference", "ref", "gold", "target"})
        or field.names[-1].startswith("human_summar")
    )


def _set_names(fields: list[Field], label: str) -> list[str]:
    return [label if str(field) == HARNESS_ANSWER else field_name(str(field)) for field in fields]


def _is_attribute(table: Table, system: Field, text: Field) -> bool:
    """Whether `model` describes what each article is about, and not who summarized it."""
    sources = {str(value) for value in table.values(text)}
    kinds = set(map(as_text, table.values(system)))
    return len(sources) == len(table.sample) >= 20 and 2 * len(kinds) > len(table.sample)


def added(
    table: Table, options: SummaryOptions, label: str | None, copies: Collection[str], plan: Plan
) -> list[Output]:
    """The summary fields of a table of outputs, some of whose fields are `copies` of references."""
    given, systems, name = options.summary_field, options.system_field, options.name
    fields = [table.named(path, "--summary-field") for path in given]
    fields = fields or [_added_field(table, copies, plan)]
    system = None if name or systems else table.system(names.ADDED_SYSTEM)
    if "custom_id" in table.names and not (name or system):
        system = table.find("response.body.model")
    sets = {}
    for field in fields:
        is_generic = field.steps or field.root in {"text", *names.SUMMARIES} or not given
        sets[field] = name or (label if is_generic and len(fields) == 1 else field_name(str(field)))
    outputs = outputs_of(
        table,
        {field: name or "" for field, name in sets.items()},
        [] if name else fields,
        systems,
        system,
        label or "",
        options.summary_list,
        plan,
    )
    if any(not output.set and not output.system for output in outputs):
        raise InputError("data in memory has no file name to name its set. Pass name=.")
    return outputs


def batch_answer(table: Table) -> Field | None:
    """Where the answers are, if this is OpenAI batch output."""
    found = filter(None, map(table.find, BATCH_ANSWERS))
    return next(found, None) if "custom_id" in table.names else None


def copied_source(table: Table, outputs: list[Output]) -> Field | None:
    """The field in which a table of outputs repeats its sources."""
    prefix, taken = "doc." * is_harness(table), {output.field.root for output in outputs}
    paths = {path.removesuffix("[]") for path in table.prose}
    if table.length(Field("source")) < 100:  # the name of a newspaper
        paths.discard("source")
    usual = (prefix + name for tier in names.TEXT for name in tier if name not in taken)
    return next((Field.parse(path) for path in usual if path in paths), None)


def _added_field(table: Table, copies: Collection[str], plan: Plan) -> Field:
    if is_harness(table):
        plan.say("format", "lm-evaluation-harness samples")
        return Field.parse(HARNESS_ANSWER)
    if answer := batch_answer(table):
        plan.say("format", "OpenAI batch output")
        return answer
    written = written_by_systems(table)
    found = [name for name in written if name not in copies]
    if not found:  # then text or highlights may be the output, unless another field could be
        weak = written or [n for n in table.names if n == "text" or n in names.REFERENCES]
        known = {*names.SOURCES, *weak, *copies, "prompt", "instruction", "title"}
        rest = [name for name in table.names if name not in known and table.is_prose(name)]
        # Later rows of a `summary` that starts with the references may well be systems'.
        fresh = [name for name in weak if name not in copies or name in written]
        found = weak and ([*fresh, *rest] or weak)
    if len(found) > 1:
        raise table.doubt(found, "--summary-field", BOTH)
    if not found:
        raise table.lack("--summary-field")
    return Field(found[0])


def keys(table: Table, wanted: Iterable[str]) -> dict[str, str]:
    """The field that stands for each of the `wanted` keys of links or a layer, where one does."""
    found = {}
    for key in wanted:
        usable = (n for n in names.KEYS[key] if n == key or n[-2:] == "id" or not table.is_prose(n))
        if name := next((name for name in usable if name in table.names), None):
            found[key] = name
    if "document_id" in found and found.get("cluster_id") == "id":
        del found["cluster_id"]  # it numbers the rows
    return found
