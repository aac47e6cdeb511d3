"""Draw in a second process. Vega holds the interpreter lock for seconds, which a thread would
take from the queries."""

import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

from sentpos.errors import SentposError

Press = Callable[..., Future[Any]]  # takes the name of a function in drawing.py, and its arguments
SERVE = "from sentpos.report import press; press.serve()"


@contextmanager
def started() -> Iterator[Press]:
    """A process that warms up at once, and then draws what it is sent, in order."""
    process = subprocess.Popen(
        [sys.executable, "-P", "-c", SERVE],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        start_new_session=True,  # Ctrl-C is for the caller, who then stops this process
    )

    def call(*request: object) -> Any:
        assert process.stdin and process.stdout
        try:
            pickle.dump(request, process.stdin)
            process.stdin.flush()
            return pickle.load(process.stdout)
        except (EOFError, OSError) as error:
            raise SentposError("the process that draws the charts has stopped.") from error

    with process, ThreadPoolExecutor(1) as pool:
        try:
            yield lambda *request: pool.submit(call, *request)
        finally:
            process.kill()


def serve() -> None:
    """Answer requests until the caller goes away."""
    gc.disable()  # the process is short-lived
    from sentpos.report import drawing

    drawing.warm_up()
    try:
        while True:
            name, *arguments = pickle.load(sys.stdin.buffer)
            pickle.dump(getattr(drawing, name)(*arguments), sys.stdout.buffer)
            sys.stdout.buffer.flush()
    except (EOFError, BrokenPipeError):
        return
