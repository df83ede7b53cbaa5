"""`scripts/bench --builtins`: times builtins one by one under each engine, and lists ingot's worst first."""

import json
import statistics
from collections import defaultdict
from pathlib import Path

from project import ProgramError, program_environment, run_checked

PROGRAM = Path(__file__).with_name("sweep") / "main.mjs"
# What each row takes at scale 1.
MILLISECONDS = 10

# Nanoseconds per call, by row and then by engine.
Times = dict[str, dict[str, float]]


def measure(commands: dict[str, list], filters: list[str], scale: int, runs: int) -> tuple[Times, list[str]]:
    """The least times, since noise only adds, and the rows whose result is not the same under all engines."""
    samples, results = defaultdict(lambda: defaultdict(list)), defaultdict(set)
    for _ in range(runs):
        for engine, command in commands.items():
            finished = run_checked([*command, str(scale * MILLISECONDS), *filters], engine, env=program_environment())
            for row in map(json.loads, finished.stdout.splitlines()):
                samples[row["name"]][engine].append(row["nanoseconds"])
                results[row["name"]].add(row["result"])
    if not samples:
        raise ProgramError(f"no builtin matches {' or '.join(filters)}")
    times = {name: {engine: min(row[engine]) for engine in commands} for name, row in samples.items()}
    return times, [name for name, seen in results.items() if len(seen) > 1]


def speedups(times: Times) -> dict[str, float]:
    """The time of the fastest other engine over ingot's, in ascending order."""
    ratios = {
        name: min(time for engine, time in row.items() if engine != "ingot") / row["ingot"]
        for name, row in times.items()
    }
    return dict(sorted(ratios.items(), key=lambda item: item[1]))


def table(times: Times) -> str:
    def line(name: str, cells: list[str]) -> str:
        return f"| {name:<36} | {' | '.join(f'{cell:>10}' for cell in cells)} |\n"

    engines, ratios = list(next(iter(times.values()))), speedups(times)
    lines = [line("Builtin", [*(f"{engine} ns" for engine in engines), "Speed-up"])]
    lines.append(line("-" * 36, ["---------:"] * (len(engines) + 1)))
    for name, ratio in ratios.items():
        lines.append(line(name, [*(f"{times[name][engine]:.0f}" for engine in engines), f"{ratio:.2f}x"]))
    mean = statistics.geometric_mean(ratios.values())
    return "".join(lines) + line("**all** (geometric mean)", [*[""] * len(engines), f"{mean:.2f}x"])
