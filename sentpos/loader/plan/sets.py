"""Decide which fields of a table hold summaries, and what names their sets."""

from collections.abc import Sequence

from sentpos.errors import InputError
from sentpos.loader import names
from sentpos.loader.columns import as_text
from sentpos.loader.formats.paths import Field, field_name
from sentpos.loader.formats.rows import Output
from sentpos.loader.formats.values import Lists, is_keyed
from sentpos.loader.options import LoadOptions
from sentpos.loader.plan import Plan, listed
from sentpos.loader.plan.table import Table
from sentpos.loader.plan.tools import HARNESS_ANSWER
from sentpos.loader.records import REFERENCE

NO_SYSTEM, BY_FILE = "none", "file"  # what --system-field can be, besides a field
BOTH = ", or several for a set of each"


def corpus_outputs(
    table: Table, text: Field, options: LoadOptions, label: str, plan: Plan
) -> list[Output]:
    """A corpus's summary fields, and the sets that they make."""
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
