"""Fails if a benchmark has regressed against the committed baseline, by figures that repeat on a noisy machine.

Each program runs once at scale 1 under Valgrind, which counts its instructions. The other figures are
the size of the executable and the counters of INGOT_STATS. INGOT names the compiler to use, instead
of a fresh release build.
"""

import argparse
import json
import os
import re
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from project import BENCHMARKS, ProgramError, benchmarks, compile_program, program_environment, run_checked

BASELINE = BENCHMARKS / "baseline.json"

# A figure may move by this fraction, plus this amount, without counting as a change. The collector's
# figures get more room, since a stray word on the stack can shift every later collection. That shows in the
# instructions too: by 4.5% between two builds of the same source.
TOLERANCES = {
    "instructions": (0.08, 1_000_000),
    "bytes_allocated": (0.02, 64 << 10),
    "bytes_copied": (0.15, 1 << 20),
    "bytes_promoted": (0.15, 1 << 20),
    "minor_collections": (0.15, 5),
    "major_collections": (0.15, 2),
    "guard_exits": (0.0, 10),
    "executable_size": (0.03, 0),
}

Figures = dict[str, int]


def measure(ingot: str | Path, source: Path) -> Figures:
    with tempfile.TemporaryDirectory() as directory:
        executable = compile_program(ingot, source, Path(directory, "program"))
        counts = Path(directory, "counts")
        valgrind = ["valgrind", "--tool=cachegrind", "--cache-sim=no", f"--cachegrind-out-file={counts}"]
        command = [*valgrind, f"--log-file={directory}/log", executable]
        result = run_checked(command, "running", env=program_environment() | {"INGOT_STATS": "1"})
        if result.stdout != source.with_suffix(".out").read_bytes():
            raise ProgramError("the output is wrong")
        figures = json.loads(result.stderr.splitlines()[-1]) | {
            "instructions": int(re.search(r"^summary: (\d+)", counts.read_text(), re.MULTILINE)[1]),
            "executable_size": executable.stat().st_size,
        }
    return {name: figures[name] for name in TOLERANCES}


def differences(baseline: Figures, current: Figures) -> tuple[list[str], list[str]]:
    """The regressions and the improvements that exceed their tolerance."""
    regressions, improvements = [], []
    for name, (fraction, amount) in TOLERANCES.items():
        before, after = baseline[name], current[name]
        if abs(after - before) > before * fraction + amount:
            change = f" ({after / before - 1:+.1%})" if before else ""
            (regressions if after > before else improvements).append(f"{name} {before:,} -> {after:,}{change}")
    return regressions, improvements


def check(ingot: str | Path, programs: dict[str, Path], baseline_file: Path, update: bool) -> bool:
    """Prints how the programs differ from the baseline, and returns whether they pass."""

    def attempt(source: Path) -> Figures | ProgramError:
        try:
            return measure(ingot, source)
        except ProgramError as error:
            return error

    baseline = json.loads(baseline_file.read_text()) if baseline_file.exists() else {}
    passed = True
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for name, figures in zip(programs, pool.map(attempt, programs.values()), strict=True):
            if isinstance(figures, ProgramError):
                print(f"FAILED {name}: {figures}", flush=True)
                passed = False
                continue
            worse, better = differences(baseline[name], figures) if name in baseline else (["not in the baseline"], [])
            for label, lines in (("WORSE ", worse), ("better", better)):
                for line in lines:
                    print(f"{label} {name}: {line}", flush=True)
            passed &= update or not worse
            baseline[name] = figures
    if update:
        baseline_file.write_text(json.dumps(dict(sorted(baseline.items())), indent=2) + "\n")
    return passed


def main() -> str | None:
    parser = argparse.ArgumentParser("scripts/gate", description=__doc__)
    parser.add_argument("filters", nargs="*", metavar="NAME", help="check the programs whose GROUP/NAME contains this")
    parser.add_argument("--update", action="store_true", help="print the differences, and make them the baseline")
    arguments = parser.parse_args()
    programs = benchmarks(arguments.filters)
    if not check(os.environ["INGOT"], programs, BASELINE, arguments.update):
        return (
            "The gate is closed. If a figure is meant to be worse, run scripts/gate --update and commit the baseline."
        )
    print(f"{len(programs)} benchmarks {'are in the updated baseline' if arguments.update else 'pass the gate'}.")
    return None


if __name__ == "__main__":
    sys.exit(main())
