"""Decide which fields of an added table are its summaries, its source and its keys."""

from collections.abc import Collection, Iterable

from sentpos.errors import InputError
from sentpos.loader import names
from sentpos.loader.formats.paths import Field, field_name
from sentpos.loader.formats.rows import Output
from sentpos.loader.options import SummaryOptions
from sentpos.loader.plan import Plan
from sentpos.loader.plan.sets import BOTH, outputs_of, written_by_systems
from sentpos.loader.plan.table import Table
from sentpos.loader.plan.tools import HARNESS_ANSWER, batch_answer, is_harness


def summaries(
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
