"""Time a whole process, and watch its memory together with that of the processes it starts."""

import os
import shlex
import statistics
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

HERE = Path(__file__).parent.resolve()
WORK = Path(os.environ.get("SENTPOS_BENCH_WORK", HERE / "work"))


class Cost(NamedTuple):
    seconds: float
    megabytes: int

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:,} MB"


def measure(*arguments: object, repeat: int = 1, folder: Path = WORK) -> Cost:
    """The median time and the highest memory of a Python process."""
    runs = [_once([sys.executable, *map(str, arguments)], folder) for _ in range(repeat)]
    return Cost(statistics.median(s for s, _ in runs), max(m for _, m in runs))


def _once(command: list[str], folder: Path) -> Cost:
    done, unit = threading.Event(), 1 if sys.platform == "darwin" else 1024
    with (WORK / "log.txt").open("w") as log, ThreadPoolExecutor(1) as pool:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=log)
        watched = pool.submit(_watch, psutil.Process(process.pid), done)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        done.set()
    if status:
        sys.exit(f"{command} failed:\n{(WORK / 'log.txt').read_text()}")
    return Cost(seconds, round(max(usage.ru_maxrss * unit, watched.result()) / 1e6))


def _watch(process: psutil.Process, done: threading.Event) -> int:
    peak = 0
    while not done.wait(0.25):
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(one.memory_info().rss for one in family))
    return peak


def cli(command: str, *paths: Path, repeat: int = 1, folder: Path = WORK) -> Cost:
    return measure("-m", "sentpos", *shlex.split(command), *paths, repeat=repeat, folder=folder)


def api(calls: str, repeat: int = 1) -> Cost:
    return measure("-c", f"import sentpos; c = sentpos.Corpus(); {calls}", repeat=repeat)
