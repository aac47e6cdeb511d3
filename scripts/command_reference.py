"""Write the command reference from the commands' own help.

python scripts/command_reference.py > docs/commands.md
"""

import inspect
from collections.abc import Iterator

import typer

from sentpos import Corpus, cli

SHARED = ("--db", "--memory-limit", "--threads", "--queries", "--format", "--columns", "--output")
INTRODUCTION = """# Commands

Rows go to stdout; the signature, notes and progress go to stderr. JSON and Parquet files hold the
signature too; JSON Lines has the rows alone. An error exits with status 1, as does `check` when an
integrity rule is broken.

In CSV, text that a spreadsheet would run as a formula (it starts with `=`, `+`, `-` or `@`) gets
an apostrophe before it, which sentpos takes off again when it reads the file. JSON and Parquet keep
text exactly, `table` and `markdown` round to four places, and `latex` is
[set for a paper](figures.md#tables).

In Python, `sentpos.Corpus(db, queries=, memory_limit=, threads=)` has each command as a method,
with the options as keywords. `--param` is the dict `parameters`, `compare` and `audit` take their
sets as arguments, `queries NAME` is `query_sql`, and `--save-policy` is the method `save_policy`.
Results are polars frames with the attributes `signature` and `notes`, so the options that write or
chart rows are left out: `Corpus.chart` turns a frame into an altair chart, and `Corpus.save_chart`
saves that. Bad input raises a `sentpos.SentposError`.

These options mean the same wherever a command has them. `SENTPOS_QUERIES` can stand for
`--queries`.
"""


def _commands(group, prefix: str = "") -> Iterator[tuple[str, object]]:
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from _commands(command, f"{name} ")
        else:
            yield prefix + name, command


def _table(parameters) -> str:
    lines = ["| option | meaning |", "| --- | --- |"]
    for parameter in parameters:
        is_option = parameter.opts[0].startswith("-")
        names = (
            [*parameter.opts, *parameter.secondary_opts] if is_option else [parameter.name.upper()]
        )
        has_default = parameter.default is not None and not isinstance(parameter.default, bool)
        default = f" [default: {parameter.default}]" if has_default else ""
        lines.append(f"| {', '.join(f'`{name}`' for name in names)} | {parameter.help}{default} |")
    return "\n".join(lines) if len(lines) > 2 else ""


def reference() -> str:
    """The page's text."""
    commands = dict(_commands(typer.main.get_command(cli.app)))
    shared = {(p.opts[0], p.help): p for p in commands["run"].params if p.opts[0] in SHARED}
    parts = [INTRODUCTION, _table(shared.values())]
    for name, command in commands.items():
        purpose, example = inspect.cleandoc(command.help).split("\n\nExample: ")
        method = name.replace(" ", "_")
        assert hasattr(Corpus, method), f"Corpus lacks {method}"
        own = [p for p in command.params if (p.opts[0], p.help) not in shared]
        parts += [
            f"## {name}",
            f"{purpose} In Python: `Corpus.{method}`.",
            f"    {example}",
            _table(own),
        ]
    return "\n\n".join(part.strip("\n") for part in parts if part) + "\n"


if __name__ == "__main__":
    print(reference(), end="")
