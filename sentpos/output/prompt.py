"""An interactive SQL prompt."""

import sys
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection as Connection
from prompt_toolkit import PromptSession
from prompt_toolkit.completion import WordCompleter
from prompt_toolkit.filters import Condition
from prompt_toolkit.history import FileHistory

from sentpos.errors import SentposError
from sentpos.output import formats
from sentpos.queries.engine import adhoc
from sentpos.schema import inspection

HISTORY = "~/.sentpos_history"
GREETING = (
    "End a statement with ; to run it. Tab completes names, .tables lists them, and Ctrl-D leaves."
)


def interact(connection: Connection, style: str) -> None:
    """Read statements and print their rows until the user leaves."""
    tables = list(inspection.objects(connection))
    names = {
        *tables,
        *(column[0] for table in tables for column in inspection.columns(connection, table)),
    }

    def is_unfinished() -> bool:
        text = session.default_buffer.text.strip()
        return (
            bool(text)
            and not text.endswith(";")
            and not text.startswith(".")
            and text not in {"exit", "quit"}
        )

    session: PromptSession[str] = PromptSession(
        "sentpos> ",
        history=FileHistory(Path(HISTORY).expanduser()),
        completer=WordCompleter(sorted(map(formats.printable, names))),
        complete_while_typing=False,
        multiline=Condition(is_unfinished),
        prompt_continuation="     ... ",
    )
    print(GREETING, file=sys.stderr)
    while True:
        try:
            text = session.prompt().strip()
            if text.strip(".;") in {"exit", "quit"}:
                return
            if text == ".tables":
                print(formats.printable("  ".join(tables)))
            elif text:
                formats.write(adhoc.run(connection, text), sys.stdout, style)
        except EOFError:
            return
        except (KeyboardInterrupt, RuntimeError):  # DuckDB reports Ctrl-C as the second
            continue
        except (duckdb.Error, SentposError) as error:
            print(formats.printable(str(error)), file=sys.stderr)
