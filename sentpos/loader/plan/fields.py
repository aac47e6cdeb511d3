"""Decide which field of a table is the source, the id, the system and the summary."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from sentpos.errors import InputError
from sentpos.loader import names
from sentpos.loader.columns import as_text
from sentpos.loader.formats.paths import Field, field_name
from sentpos.loader.formats.rows import Mapping, Output
from sentpos.loader.formats.values import is_keyed
from sentpos.loader.options import LoadOptions, SummaryOptions
from sentpos.loader.plan import Plan
from sentpos.loader.plan.table import Table
from sentpos.loader.records import REFERENCE

NO_SYSTEM, BY_FILE = "none", "file"  # what --system-field can be, besides a field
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
    split = names.split_named_by(table.file)
    return Mapping(
        table.file, table.rows, text, lists, outputs, name, group, title, keywords, split, used
    )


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
    sets = dict(zip(fields, _set_names(fields, label), strict=True))
    for references in (usual, fields):
        if len(references) == 1:
            sets[references[0]] = REFERENCE
    by_system = [field for field in fields if field not in human] or fields
    if (system or systems) and len(human) == 1 < len(fields):
        sets[human[0]] = REFERENCE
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
            systems[field] = table.named(name, "--system-field")
        else:  # as in summary_a and model_a
            twins = tuple([f"{n}_{field.root.split('_')[-1]}" for n in t] for t in names.SYSTEM)
            systems[field] = table.usual(twins) or usual
    named = [system for system in systems.values() if system]
    if len(set(named)) < len(named):
        raise InputError(
            f"{table.file.name}: {named[0]} cannot name the sets of several summary fields. Pass "
            f"one --summary-field, or --system-field {NO_SYSTEM} for a set of each field."
        )
    return [
        Output(
            field,
            table.summary_lists(field, lists, plan),
            name,
            systems.get(field),
            any(map(is_keyed, table.values(field))),
        )
        for field, name in sets.items()
    ]


def _summary_fields(table: Table, text: Field, *, by_system: bool) -> list[Field]:
    written = [Field(name) for name in written_by_systems(table) if name != text.root]
    if by_system:
        human = table.usual(tuple([n for n in t if n in names.REFERENCES] for t in names.SUMMARY))
        if len(written) > 1:
            raise table.doubt(written, "--summary-field")
        rivals = [n for n in table.names if table.is_prose(n) and n not in names.SOURCES]
        rivals = [n for n in rivals if not table.usual(names.TITLE) == Field(n) != human]
        if human and not written and len(rivals) > 1:
            raise table.doubt(rivals, "--summary-field")
        if human or written:
            return [*filter(None, [human]), *written]
    for tier in names.SUMMARY:
        if found := [name for name in tier if name in table.names and name != text.root]:
            if len(found) > 1:
                raise table.doubt(found, "--summary-field", ", or both for a set of each")
            return [Field(found[0])]
    if not written:
        raise table.lack("--summary-field")
    return written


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
    return str(field) in names.REFERENCES or bool(words & {"reference", "ref", "gold", "target"})


def _set_names(fields: list[Field], label: str) -> list[str]:
    return [label if str(field) == HARNESS_ANSWER else field_name(str(field)) for field in fields]


def _is_attribute(table: Table, system: Field, text: Field) -> bool:
    """Whether `model` describes what each article is about, and not who summarized it."""
    sources = {str(value) for value in table.values(text)}
    kinds = set(map(as_text, table.values(system)))
    return len(sources) == len(table.sample) >= 20 and 2 * len(kinds) > len(table.sample)


def added(table: Table, options: SummaryOptions, label: str | None, plan: Plan) -> list[Output]:
    """The summary fields of a table of outputs, for `add summaries`."""
    given, systems, name = options.summary_field, options.system_field, options.name
    fields = [table.named(path, "--summary-field") for path in given] or [_added_field(table, plan)]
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


def _added_field(table: Table, plan: Plan) -> Field:
    if is_harness(table):
        plan.say("format", "lm-evaluation-harness samples")
        return Field.parse(HARNESS_ANSWER)
    if "custom_id" in table.names and (
        answer := next(filter(None, map(table.find, BATCH_ANSWERS)), None)
    ):
        plan.say("format", "OpenAI batch output")
        return answer
    found = written_by_systems(table)
    if not found:  # then text or highlights may be the output, unless another field could be
        weak = [name for name in table.names if name == "text" or name in names.REFERENCES]
        rest = (n for n in table.names if n not in {*names.SOURCES, *weak, "prompt", "title"})
        found = weak and [*weak, *filter(table.is_prose, rest)]
    if len(found) > 1:
        raise table.doubt(found, "--summary-field")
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
