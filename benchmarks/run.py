"""Time each feature as a whole process, through the CLI and the Python API, with peak memory.

    python benchmarks/run.py DATA [SUITE ...]

DATA is the folder of real corpora. The suites are cstnews, baseline, shapes, features and
summarizers (the default, about 25 minutes), and growth and million, which take 35 more
and need 20 GB of disk.
"""

import os
import platform
import subprocess
import sys
import tarfile
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from io import BytesIO
from pathlib import Path

from timing import HERE, WORK, Cost, api, cli, measure

DB = WORK / "sentpos.duckdb"
POLICIES = ("words", "aligned-once", "aligned-all")
DEFAULT = ("cstnews", "baseline", "shapes", "features", "summarizers")
RELEASE = "41fa052"  # version 0.1.0
Row = dict[str, object]


def _call(name: str, *arguments: object) -> Path:
    import corpora

    return getattr(corpora, name)(*arguments)


def corpus(name: str, *arguments: object) -> Path:
    """Call corpora.py in a process of its own, since children inherit this one's peak memory."""
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(_call, name, *arguments).result()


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
    kinds = {"CNN": "news", "Multi-News": "multi-news", "SciTLDR": "scitldr"}
    timed = {name: _curves(corpus("make", data, WORK, s, 50_000)) for name, s in kinds.items()}
    for step in timed["CNN"]:
        yield {"50,000 texts": step} | {
            name: f"{costs[step]} ({_ratio(costs['baseline.py fast'], costs[step])})"
            for name, costs in timed.items()
        }


def _curves(source: Path) -> dict[str, Cost]:
    script = measure(HERE / "baseline.py", source, "fast", repeat=3)
    steps = {
        "load": cli("load --replace", source, repeat=3),
        "align": cli("align --replace", repeat=3),
    }
    steps |= {f"run {policy}": cli(f"run {policy}", repeat=3) for policy in POLICIES}
    total = Cost(sum(c.seconds for c in steps.values()), max(c.megabytes for c in steps.values()))
    calls = f"c.load({str(source)!r}, replace=True).align(); [c.run(p) for p in {POLICIES}]"
    costs = {"baseline.py fast": script, **steps, "**those five processes together**": total}
    costs["the same in one Python process"] = api(calls, 3)
    costs["run words in a new Python process"] = api("c.run('words')", 3)
    for options in ("--axis normalized", "--axis from-end", "--axis paragraph", "--by category"):
        costs[f"run words {options}"] = cli(f"run words {options}", repeat=3)
    return costs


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


def features(data: Path) -> Iterator[Row]:
    costs: dict[str, list[Cost]] = {}
    for count in (100, 1000, 10_000):
        source, sets = corpus("make", data, WORK, "systems", count), "system0 system1"
        timed = {"load a row for each summary": cli("load --replace", source)}
        timed |= {command: cli(command) for command in ("align", "compare")}
        timed["compare in Python"] = api("c.compare()")
        timed["audit"] = cli(f"audit {sets} --seed 1")
        cli("add links --complete", corpus("audited_links", DB, sets.split()))
        timed["audited curve"] = cli("run aligned-once --summaries system0 --links audited")
        timed["audited curve in Python"] = api("c.run('aligned-once', links='audited')")
        timed["audited compare"] = cli(f"compare {sets} --links audited")
        timed["shuffle"] = cli("shuffle")
        DB.unlink()
        for name, cost in timed.items():
            costs.setdefault(name, []).append(cost)
    for name, (small, usual, large) in costs.items():
        sizes = {"100": small, "1,000": usual, "10,000": large}
        yield {"articles, each by 20 systems": name, **sizes, "growth": _ratio(large, usual)}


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
    released = _released(source)
    for command, (small, large) in costs.items():
        old = released.get(command)
        row = {
            "command": command,
            "30,000": small,
            "300,000": large,
            "growth": _ratio(large, small),
        }
        yield row | {"0.1.0": old or "", "times as fast": _ratio(old, large) if old else ""}


def _released(source: Path) -> dict[str, Cost]:
    """What some of those commands cost in version 0.1.0, which is run from a folder of its own."""
    folder = WORK / "released"
    archive = subprocess.check_output(["git", "archive", RELEASE, "sentpos"], cwd=HERE.parent)
    with tarfile.open(fileobj=BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    costs = {"load --replace": cli("load --replace", source, folder=folder)}
    for command in ("align", "report", "summarize --output summaries.csv", "evaluate"):
        costs[command] = cli(command, folder=folder)
    return costs


def million(data: Path) -> Iterator[Row]:
    for count in (300_000, 1_300_000):
        source = corpus("make", data, WORK, "news", count)
        DB.unlink(missing_ok=True)
        row: Row = {"articles": f"{count:,}", "study": cli("study", source)}
        files = {"input": source, "database": DB, "report": WORK / "report/index.html"}
        row |= {name: f"{path.stat().st_size / 1e6:,.1f} MB" for name, path in files.items()}
        yield row | {"run words afterwards": cli("run words")}


def summarizers(data: Path) -> Iterator[Row]:
    import summarizers

    return summarizers.compare(data, WORK)


def _ratio(one: Cost, other: Cost) -> str:
    return f"{one.seconds / other.seconds:.2f}"


def show(rows: Iterable[Row]) -> None:
    for number, row in enumerate(rows):
        if number == 0:
            print("| " + " | ".join(row) + " |\n|" + " --- |" * len(row))
        print("| " + " | ".join(map(str, row.values())) + " |", flush=True)


def main(data: Path, names: Sequence[str]) -> None:
    suites = {
        suite.__name__: suite
        for suite in (cstnews, baseline, shapes, features, growth, million, summarizers)
    }
    if set(names) - set(suites):
        sys.exit(__doc__)
    WORK.mkdir(parents=True, exist_ok=True)
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    # sumy runs in this process, so it comes last.
    for name in filter((names or DEFAULT).__contains__, suites):
        print(f"\n## {name}\n", flush=True)
        show(suites[name](data.resolve()))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:]) if len(sys.argv) > 1 else sys.exit(__doc__)
