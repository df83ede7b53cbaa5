"""Times whole processes of each benchmark under ingot, Node and Bun, in turns, and checks that they print the same.

The speed-up is the median time of the faster of Node and Bun over ingot's. The memory ratio is ingot's
peak over that of the leaner of the two. INGOT names the compiler to use, instead of a fresh release build.
"""

import argparse
import json
import os
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import asdict, dataclass
from pathlib import Path

import sweep
from project import ROOT, ProgramError, benchmarks, compile_program, js_tool, program_environment, run_checked
from publish import publish

# A JIT compiles and collects on other threads, so a core that is taken flatters ingot.
MAX_BUSY_CORES = 0.25


@dataclass
class Sample:
    seconds: float
    megabytes: float


@dataclass
class Row:
    """The medians of one benchmark by engine, and how ingot compares with the best of the others."""

    engines: dict[str, Sample]
    speedup: float
    memory_ratio: float

    @staticmethod
    def of(engines: dict[str, Sample]) -> "Row":
        ingot, rivals = engines["ingot"], [sample for name, sample in engines.items() if name != "ingot"]
        fastest, leanest = min(rival.seconds for rival in rivals), min(rival.megabytes for rival in rivals)
        return Row(engines, fastest / ingot.seconds, ingot.megabytes / leanest)


def busy_cores() -> float:
    """How many of the cores that this process may use were taken, over half a second."""
    cores = {f"cpu{index}" for index in os.sched_getaffinity(0)}

    def ticks() -> tuple[int, int]:
        lines = map(str.split, Path("/proc/stat").read_text().splitlines())
        rows = [[int(field) for field in line[1:9]] for line in lines if line[0] in cores]
        return sum(map(sum, rows)), sum(row[3] + row[4] for row in rows)

    total_before, idle_before = ticks()
    time.sleep(0.5)
    total, idle = ticks()
    return len(cores) * (1 - (idle - idle_before) / (total - total_before))


def run_once(engine: str, command: list, scratch: Path) -> tuple[Sample, bytes]:
    # A child inherits its parent's peak memory, so a small process stands between it and Python.
    report = scratch / "peak"
    start = time.perf_counter()
    result = run_checked(["/usr/bin/time", "-f", "%M", "-o", report, *command], engine, env=program_environment())
    return Sample(time.perf_counter() - start, int(report.read_text()) / 1024), result.stdout


def commands_for(source: Path, arguments: argparse.Namespace, scratch: Path) -> dict[str, list]:
    """Compiles a program, and tells how each engine runs it."""
    commands = {"ingot": [compile_program(os.environ["INGOT"], source, scratch / "ingot")]}
    if arguments.compare:
        commands["other"] = [compile_program(arguments.compare, source, scratch / "other")]
    else:
        commands |= {"node": [js_tool("node"), "--no-warnings", source], "bun": [js_tool("bun"), source]}
    return commands


def measure(source: Path, arguments: argparse.Namespace, scratch: Path) -> Row:
    commands = commands_for(source, arguments, scratch)
    samples = defaultdict(list)
    outputs = {source.with_suffix(".out").read_bytes()} if arguments.scale == 1 else set()
    for _ in range(arguments.runs):
        for engine, command in commands.items():
            sample, output = run_once(engine, [*command, str(arguments.scale)], scratch)
            samples[engine].append(sample)
            outputs.add(output)
            if len(outputs) > 1:
                raise ProgramError(f"the output of {engine} differs from the one before")

    def median(runs: list[Sample]) -> Sample:
        return Sample(statistics.median(run.seconds for run in runs), statistics.median(run.megabytes for run in runs))

    return Row.of({engine: median(runs) for engine, runs in samples.items()})


def means(rows: dict[str, Row]) -> dict[str, dict[str, float]]:
    """The geometric means of each group, and of all programs."""
    groups = defaultdict(list)
    for name, row in rows.items():
        groups[name.split("/")[0] + "/"].append(row)
    if len(groups) > 1:
        groups["all"] = list(rows.values())
    return {
        group: {
            "speedup": statistics.geometric_mean(row.speedup for row in members),
            "memory_ratio": statistics.geometric_mean(row.memory_ratio for row in members),
        }
        for group, members in groups.items()
    }


class Table:
    """A Markdown table that is printed as it grows."""

    def __init__(self, engines: list[str]):
        self.engines = engines
        self.lines = []
        self.add("Program", [f"{name} s" for name in engines], "Speed-up", [f"{name} MB" for name in engines], "Memory")
        self.add("-" * 28, ["-------:"] * len(engines), "-------:", ["-------:"] * len(engines), "-------:")

    def add(self, name: str, times: list[str], speedup: str, peaks: list[str], memory_ratio: str):
        cells = " | ".join(f"{cell:>8}" for cell in [*times, speedup, *peaks, memory_ratio])
        self.lines.append(f"| {name:<28} | {cells} |\n")
        print(self.lines[-1], end="", flush=True)

    def add_row(self, name: str, row: Row):
        times = [f"{row.engines[engine].seconds:.3f}" for engine in self.engines]
        peaks = [f"{row.engines[engine].megabytes:.1f}" for engine in self.engines]
        self.add(name, times, f"{row.speedup:.2f}x", peaks, f"{row.memory_ratio:.2f}")

    def add_mean(self, group: str, speedup: float, memory_ratio: float):
        blanks = [""] * len(self.engines)
        self.add(f"**{group}** (geometric mean)", blanks, f"{speedup:.2f}x", blanks, f"{memory_ratio:.2f}")


def sweep_builtins(arguments: argparse.Namespace, report: dict) -> str | None:
    with tempfile.TemporaryDirectory() as scratch:
        try:
            commands = commands_for(sweep.PROGRAM, arguments, Path(scratch))
            times, differing = sweep.measure(commands, arguments.filters, arguments.scale, arguments.runs)
        except ProgramError as error:
            return str(error)
    table, failures = sweep.table(times), dict.fromkeys(differing, "the engines give different results")
    print(table, end="")
    return finish(arguments, table, report | {"nanoseconds": times, "speedups": sweep.speedups(times)}, failures)


def finish(arguments: argparse.Namespace, table: str, report: dict, failures: dict[str, str]) -> str | None:
    """Writes the files that were asked for, and returns what went wrong."""
    if arguments.markdown:
        arguments.markdown.write_text(table)
    if arguments.json:
        arguments.json.write_text(json.dumps(report | {"failures": failures}, indent=2) + "\n")
    return "\n".join(f"{name}: {error}" for name, error in failures.items()) or None


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("scripts/bench", description=__doc__)
    parser.add_argument("filters", nargs="*", metavar="NAME", help="run the programs whose GROUP/NAME contains this")
    parser.add_argument("--builtins", action="store_true", help="time single builtins, which NAME then selects")
    parser.add_argument("--scale", type=positive, default=3, help="the work of each program (default: 3)")
    parser.add_argument("--runs", type=positive, default=5, help="runs per program and engine (default: 5)")
    parser.add_argument("--compare", type=Path, metavar="INGOT", help="time against another ingot, not Node and Bun")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the results as JSON")
    parser.add_argument("--markdown", type=Path, metavar="FILE", help="also write the table")
    parser.add_argument("--force", action="store_true", help="time even if the machine is busy")
    parser.add_argument("--publish", action="store_true", help="also write the manual's figures and draw its chart")
    parser.add_argument("--redraw", type=Path, metavar="FILE", help="publish what --json has written, and time nothing")
    arguments = parser.parse_args()
    if arguments.publish and (arguments.filters or arguments.builtins or arguments.compare):
        parser.error("--publish is for a run of all programs against Node and Bun")
    return arguments


def main() -> str | None:
    arguments = parse_arguments()
    if arguments.redraw:
        return publish(json.loads(arguments.redraw.read_text()), ROOT)
    programs = {} if arguments.builtins else benchmarks(arguments.filters)
    if not arguments.force and (busy := busy_cores()) > MAX_BUSY_CORES:
        return f"the machine is busy ({busy:.1f} cores are in use), so times would mislead; --force times anyway"

    rivals = [] if arguments.compare else ["node", "bun"]
    versions = {name: run_checked([js_tool(name), "--version"], name).stdout.decode().strip() for name in rivals}
    method = f"{'least' if arguments.builtins else 'median'} of {arguments.runs}"
    print(", ".join([f"Scale {arguments.scale}", method, *map(" ".join, versions.items())]))
    report = {"scale": arguments.scale, "runs": arguments.runs, "versions": versions}
    if arguments.builtins:
        return sweep_builtins(arguments, report)

    table = Table(["ingot", *(rivals or ["other"])])
    rows, failures = {}, {}
    with tempfile.TemporaryDirectory() as scratch:
        for name, source in programs.items():
            try:
                rows[name] = measure(source, arguments, Path(scratch))
                table.add_row(name, rows[name])
            except ProgramError as error:
                failures[name] = str(error)
    for group, mean in means(rows).items():
        table.add_mean(group, **mean)

    report |= {"programs": {name: asdict(row) for name, row in rows.items()}, "means": means(rows)}
    if arguments.publish and not failures:
        publish(report, ROOT)
    return finish(arguments, "".join(table.lines), report, failures)


if __name__ == "__main__":
    sys.exit(main())
