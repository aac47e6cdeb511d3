"""Time each feature as a whole process, through the CLI and the Python API, with peak memory.

    python benchmarks/run.py DATA [SUITE ...]

DATA is the folder of real corpora. The suites are cstnews, baseline, shapes and summarizers (the
default, about ten minutes), and growth and million, which take longer and need 20 GB of disk.
"""

import os
import platform
import shlex
import statistics
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent.resolve()
WORK = Path(os.environ.get("SENTPOS_BENCH_WORK", HERE / "work"))
DB = WORK / "sentpos.duckdb"
POLICIES = ("words", "aligned-once", "aligned-all")
DEFAULT = ("cstnews", "baseline", "shapes", "summarizers")
Row = dict[str, object]


class Cost(NamedTuple):
    seconds: float
    megabytes: int

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:,} MB"


def measure(*arguments: object, repeat: int = 1) -> Cost:
    """The median time and the highest memory of a Python process."""
    runs = []
    for _ in range(repeat):
        with (WORK / "log.txt").open("w") as log:
            start = time.perf_counter()
            command = [sys.executable, *map(str, arguments)]
            process = subprocess.Popen(command, cwd=WORK, stdout=subprocess.DEVNULL, stderr=log)
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"{arguments} failed:\n{(WORK / 'log.txt').read_text()}")
        unit = 1e6 if sys.platform == "darwin" else 1e3
        runs.append((time.perf_counter() - start, round(usage.ru_maxrss / unit)))
    return Cost(statistics.median(s for s, _ in runs), max(m for _, m in runs))


def _call(name: str, *arguments: object) -> Path:
    import corpora

    return getattr(corpora, name)(*arguments)


def corpus(name: str, *arguments: object) -> Path:
    """Call corpora.py in a process of its own, since children inherit this one's peak memory."""
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(_call, name, *arguments).result()


def cli(command: str, *paths: Path, repeat: int = 1) -> Cost:
    return measure("-m", "sentpos", *shlex.split(command), *paths, repeat=repeat)


def api(calls: str, repeat: int = 1) -> Cost:
    return measure("-c", f"import sentpos; c = sentpos.Corpus(); {calls}", repeat=repeat)


def cstnews(data: Path) -> Iterator[Row]:
    source = data / "cstnews.zip"
    for command, call in {
        "study --replace": f"c.study({str(source)!r}, replace=True)",
        "load --replace": f"c.load({str(source)!r}, replace=True)",
        "align --replace": "c.align(replace=True)",
        "run aligned-once": "c.run('aligned-once')",
        "run layer-effects": "c.run('layer-effects')",
        "compare": "c.compare()",
        "check": "c.check()",
        "summarize": "c.summarize()",
        "evaluate": "c.evaluate()",
        "report": "c.report()",
        "export tables": "c.export('tables')",
    }.items():
        paths = [source] if command.startswith(("study", "load")) else []
        yield {"command": command, "CLI": cli(command, *paths, repeat=3), "Python": api(call, 3)}


def baseline(data: Path) -> Iterator[Row]:
    source = corpus("make", data, WORK, "news", 50_000)
    script = measure(HERE / "baseline.py", source, "fast", repeat=3)

    def row(name: str, cost: Cost) -> Row:
        return {
            "50,000 articles": name,
            "cost": cost,
            "times as fast": f"{script.seconds / cost.seconds:.2f}",
        }

    steps = {
        "load": cli("load --replace", source, repeat=3),
        "align": cli("align --replace", repeat=3),
    }
    steps |= {f"run {policy}": cli(f"run {policy}", repeat=3) for policy in POLICIES}
    total = Cost(sum(c.seconds for c in steps.values()), max(c.megabytes for c in steps.values()))
    yield row("baseline.py fast", script)
    yield from (row(name, cost) for name, cost in steps.items())
    yield row("**those five processes together**", total)
    calls = f"c.load({str(source)!r}, replace=True).align(); [c.run(p) for p in {POLICIES}]"
    yield row("the same in one Python process", api(calls, 3))
    axes = ("normalized", "from-end", "paragraph", "paragraph-sentence", "document-order")
    for options in [
        *(f"--axis {axis}" for axis in axes),
        "--by category",
        "--axis normalized --by category",
    ]:
        yield row(f"run words {options}", cli(f"run words {options}", repeat=3))


def shapes(data: Path) -> Iterator[Row]:
    sizes = {"news": (100, 20_000), "parquet": (100, 20_000), "wide-csv": (100, 20_000)}
    sizes |= {"long-documents": (1, 60), "large-clusters": (1, 200)}
    for shape, counts in sizes.items():
        for count in counts:
            source = corpus("make", data, WORK, shape, count)
            calls = f"c.load({str(source)!r}, replace=True).align().run('aligned-once')"
            row: Row = {
                "shape": shape,
                "records": f"{count:,}",
                "load": cli("load --replace", source),
            }
            row |= {command: cli(command) for command in ("align", "run aligned-once")}
            yield row | {"all three in Python": api(calls), "summarize": cli("summarize")}


def growth(data: Path) -> Iterator[Row]:
    costs: dict[str, list[Cost]] = {}
    for count in (30_000, 300_000):
        source = corpus("make", data, WORK, "news", count)
        for command, *paths in (
            ("load --replace --memory-limit 300MB", source),
            ("align --memory-limit 300MB",),
            ("run words --memory-limit 300MB",),
            ("load --replace", source),
            ("align",),
            *((f"run {policy}",) for policy in POLICIES),
            ("run words --axis normalized --by category",),
            ("report",),
            ("summarize --output summaries.csv",),
            ("evaluate",),
            ("export tables",),
            ("add summaries --name opening", corpus("second_set", source)),
            ("align --method auto",),  # the added set
            ("compare",),
        ):
            costs.setdefault(command, []).append(cli(command, *paths))
    for command, (small, large) in costs.items():
        yield {
            "command": command,
            "30,000": small,
            "300,000": large,
            "growth": f"{large.seconds / small.seconds:.1f}",
        }
    yield {
        "command": "the report's size",
        "30,000": "",
        "300,000": _size(WORK / "report.html"),
        "growth": "",
    }


def million(data: Path) -> Iterator[Row]:
    source = corpus("make", data, WORK, "news", 1_300_000)
    DB.unlink(missing_ok=True)
    cost = cli("study", source)
    sizes = {
        "input": _size(source),
        "database": _size(DB),
        "report": _size(WORK / "report/index.html"),
    }
    yield {"study of 1,300,000 articles": cost, **sizes, "run words afterwards": cli("run words")}


def summarizers(data: Path) -> Iterator[Row]:
    import summarizers

    return summarizers.compare(data, WORK)


def _size(path: Path) -> str:
    return f"{path.stat().st_size / 1e6:,.1f} MB"


def show(rows: Iterable[Row]) -> None:
    for number, row in enumerate(rows):
        if number == 0:
            print("| " + " | ".join(row) + " |\n|" + " --- |" * len(row))
        print("| " + " | ".join(map(str, row.values())) + " |", flush=True)


def main(data: Path, names: Sequence[str]) -> None:
    suites = {
        suite.__name__: suite for suite in (cstnews, baseline, shapes, growth, million, summarizers)
    }
    if set(names) - set(suites):
        sys.exit(__doc__)
    WORK.mkdir(parents=True, exist_ok=True)
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    for name in [
        name for name in suites if name in (names or DEFAULT)
    ]:  # sumy runs in this process, so last
        print(f"\n## {name}\n", flush=True)
        show(suites[name](data.resolve()))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:]) if len(sys.argv) > 1 else sys.exit(__doc__)
