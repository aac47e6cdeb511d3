"""The layouts that evaluation tools write."""

from collections.abc import Iterable
from dataclasses import replace

from sentpos.loader import names
from sentpos.loader.formats.paths import Field
from sentpos.loader.options import LoadOptions
from sentpos.loader.plan import Plan
from sentpos.loader.plan.table import Table

BATCH_ANSWERS = (
    "response.body.choices[0].message.content",
    "response.body.output[-1].content[0].text",
)
HARNESS_ANSWER = "filtered_resps[0]"
HARNESS_LOGS = {"arguments", "resps", "doc_hash", "prompt_hash", "target_hash", "metrics", "doc"}


def is_harness(table: Table) -> bool:
    """Whether these are lm-evaluation-harness samples."""
    return {"doc_id", "doc", "filtered_resps"} <= table.names.keys()


def harness_options(table: Table, options: LoadOptions, plan: Plan) -> LoadOptions:
    """The options that read lm-evaluation-harness samples, where the user gave none."""

    def inner(usual: Iterable[str]) -> str | None:
        return next((f"doc.{name}" for name in usual if table.find(f"doc.{name}")), None)

    plan.say("format", "lm-evaluation-harness samples")
    return replace(
        options,
        text_field=options.text_field or inner(name for tier in names.TEXT for name in tier),
        summary_field=options.summary_field or ["target", HARNESS_ANSWER],
        id_field=options.id_field or inner(names.IDS) or "doc_id",
    )


def batch_answer(table: Table) -> Field | None:
    """Where the answers are, if this is OpenAI batch output."""
    found = filter(None, map(table.find, BATCH_ANSWERS))
    return next(found, None) if "custom_id" in table.names else None
