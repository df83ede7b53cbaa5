"""Fails if a benchmark has regressed against the committed baseline, by figures that repeat on a noisy machine.

Each program runs once at scale 1 under Valgrind, which counts its instructions. The other figures are
the size of the executable and the counters of INGOT_STATS. The rows of `scripts/bench --builtins` are
counted too. INGOT names the compiler to use, instead of a fresh release build.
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
SWEEP = Path(__file__).with_name("sweep") / "count.mjs"
SWEEP_BASELINE = BENCHMARKS / "builtins.json"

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

# A row of the sweep is short, so one more collection or one more turn of the event loop shows in it.
ROW_TOLERANCE = (0.3, 50_000)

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


def count_rows(ingot: str | Path, filters: list[str]) -> Figures:
    """The instructions of each row of the sweep."""
    with tempfile.TemporaryDirectory() as directory:
        executable = compile_program(ingot, SWEEP, Path(directory, "program"))
        counts = Path(directory, "counts")
        valgrind = ["valgrind", "--tool=callgrind", "--dump-before=getrusage", "--combine-dumps=yes"]
        command = [*valgrind, f"--callgrind-out-file={counts}", f"--log-file={directory}/log", executable, *filters]
        names = run_checked(command, "running", env=program_environment()).stdout.decode().splitlines()
        parts = re.findall(r"^totals: (\d+)", counts.read_text(), re.MULTILINE)
    return dict(zip(names, map(int, parts[1::2]), strict=True))


def differences(baseline: Figures, current: Figures, tolerances=TOLERANCES) -> tuple[list[str], list[str]]:
    """The regressions and the improvements that exceed their tolerance."""
    regressions, improvements = [], []
    for name, (fraction, amount) in tolerances.items():
        before, after = baseline[name], current[name]
        if abs(after - before) > before * fraction + amount:
            change = f" ({after / before - 1:+.1%})" if before else ""
            (regressions if after > before else improvements).append(f"{name} {before:,} -> {after:,}{change}")
    return regressions, improvements


def report(name: str, worse: list[str], better: list[str]) -> None:
    for label, lines in (("WORSE ", worse), ("better", better)):
        for line in lines:
            print(f"{label} {name}: {line}", flush=True)


def check_rows(rows: Figures, baseline_file: Path, update: bool) -> bool:
    """Prints how the rows of the sweep differ from their baseline, and returns whether they pass."""
    baseline = json.loads(baseline_file.read_text()) if baseline_file.exists() else {}
    worse, better = differences(baseline, rows, {name: ROW_TOLERANCE for name in rows if name in baseline})
    worse += [f"{name} is not in the baseline" for name in rows if name not in baseline]
    report("builtins", worse, better)
    if update:
        baseline_file.write_text(json.dumps(dict(sorted((baseline | rows).items())), indent=2) + "\n")
    return update or not worse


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
            report(name, worse, better)
            passed &= update or not worse
            baseline[name] = figures
    if update:
        baseline_file.write_text(json.dumps(dict(sorted(baseline.items())), indent=2) + "\n")
    return passed


def main() -> str | None:
    parser = argparse.ArgumentParser("scripts/gate", description=__doc__)
    parser.add_argument("filters", nargs="*", metavar="NAME", help="check the programs whose GROUP/NAME contains this")
    parser.add_argument("--update", action="store_true", help="print the differences, and make them the baseline")
    parser.add_argument("--builtins", action="store_true", help="check only the sweep, whose rows NAME then selects")
    arguments = parser.parse_args()
    ingot, passed = os.environ["INGOT"], True
    programs = {} if arguments.builtins else benchmarks(arguments.filters)
    if programs:
        passed = check(ingot, programs, BASELINE, arguments.update)
    rows = count_rows(ingot, arguments.filters) if arguments.builtins or not arguments.filters else {}
    if rows:
        passed &= check_rows(rows, SWEEP_BASELINE, arguments.update)
    if not passed:
        return (
            "The gate is closed. If a figure is meant to be worse, run scripts/gate --update and commit the baseline."
        )
    outcome = "are in the updated baseline" if arguments.update else "pass the gate"
    print(f"{len(programs)} benchmarks and {len(rows)} rows of builtins {outcome}.")
    return None


if __name__ == "__main__":
    sys.exit(main())
