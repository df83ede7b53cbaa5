"""Builds each driver of test-files/packages cold and again after an edit, and times those that are bound by CPU.

They run beside Node and Bun in turns, once as built by default and once with a profile that was trained at scale 1.
INGOT names the compiler to use, instead of a fresh release build.
"""

import argparse
import os
import shutil
import statistics
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from bench import MAX_BUSY_CORES, busy_cores, positive, run_once
from project import TEST_FILES, ProgramError, js_tool, program_environment, run_checked

DRIVERS = TEST_FILES / "packages"
# These mostly wait for their own sockets.
SERVERS = {"express", "hono"}
COLUMNS = ["Cold build s", "Peak MB", "Rebuild s", "Size MB", "Node s", "Bun s", "Default", "With a profile"]


def build(source: Path, output: Path, *flags: str | Path) -> tuple[float, float]:
    """The seconds and the peak megabytes of one build."""
    command = [Path(os.environ["INGOT"]).resolve(), "compile", source, "-o", output, *flags]
    sample, _ = run_once("compiling", command, output.parent)
    return sample.seconds, sample.megabytes


def time_builds(source: Path, scratch: Path) -> list[str]:
    """Leaves the executable as `default`."""
    shutil.rmtree(scratch / "cache" / "objects", ignore_errors=True)
    cold, peak = build(source, scratch / "default")
    if run_once("ingot", [scratch / "default"], scratch)[1] != source.with_suffix(".out").read_bytes():
        raise ProgramError("the output is not the recorded one")
    text = source.read_text()
    source.write_text(text + 'console.log("edited", scale + 1);\n')
    again, _ = build(source, scratch / "edited")
    source.write_text(text)
    return [f"{cold:.1f}", f"{peak:.0f}", f"{again:.2f}", f"{(scratch / 'default').stat().st_size / 1e6:.1f}"]


def time_runs(source: Path, arguments: argparse.Namespace, scratch: Path) -> dict[str, float]:
    """The median seconds of each engine."""
    profile = scratch / f"{source.stem}.profile"
    build(source, scratch / "training", "--profile-generate")
    run_checked([scratch / "training"], "training", env=program_environment() | {"INGOT_PROFILE": str(profile)})
    build(source, scratch / "profiled", "--profile-use", profile)
    commands = {name: [scratch / name] for name in ["default", "profiled"]}
    commands |= {"node": [js_tool("node"), "--no-warnings", source], "bun": [js_tool("bun"), source]}
    seconds, outputs = defaultdict(list), {}
    for _ in range(arguments.runs):
        for engine, command in commands.items():
            sample, outputs[engine] = run_once(engine, [*command, str(arguments.scale)], scratch)
            seconds[engine].append(sample.seconds)
        if not outputs["default"] == outputs["profiled"] == outputs["node"]:
            raise ProgramError("the output differs from Node's")
    return {engine: statistics.median(runs) for engine, runs in seconds.items()}


def print_row(name: str, cells: list[str]):
    print(f"| {name} | {' | '.join(cells + [''] * (len(COLUMNS) - len(cells)))} |", flush=True)


def main() -> str | None:
    parser = argparse.ArgumentParser("scripts/bench-packages", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="the drivers to run (default: all)")
    parser.add_argument("--scale", type=positive, default=3, help="the work of each program (default: 3)")
    parser.add_argument("--runs", type=positive, default=3, help="runs per program and engine (default: 3)")
    parser.add_argument("--force", action="store_true", help="time even if the machine is busy")
    arguments = parser.parse_args()
    if not arguments.force and busy_cores() > MAX_BUSY_CORES:
        return "the machine is busy, so times would mislead; --force times anyway"

    speedups, failures = defaultdict(list), []
    with tempfile.TemporaryDirectory() as directory:
        scratch = Path(directory)
        os.environ["INGOT_CACHE_DIR"] = str(scratch / "cache")
        project = shutil.copytree(DRIVERS, scratch / "project")
        run_checked(["npm", "ci", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund"], "npm", cwd=project)
        # Only the first build ever unpacks the runtime.
        build(TEST_FILES / "examples" / "hello.ts", scratch / "hello")
        print_row("Driver", COLUMNS)
        print_row("---", ["---:"] * len(COLUMNS))
        for name in arguments.names or sorted(source.stem for source in project.glob("*.ts")):
            try:
                cells = time_builds(project / f"{name}.ts", scratch)
                if name not in SERVERS:
                    times = time_runs(project / f"{name}.ts", arguments, scratch)
                    cells += [f"{times['node']:.2f}", f"{times['bun']:.2f}"]
                    for engine in ["default", "profiled"]:
                        speedups[engine].append(min(times["node"], times["bun"]) / times[engine])
                        cells.append(f"{speedups[engine][-1]:.2f}x")
                print_row(name, cells)
            except ProgramError as error:
                failures.append(f"{name}: {error}")
    means = [f"{statistics.geometric_mean(ratios):.2f}x" for ratios in speedups.values()]
    print_row("**Geometric mean**", [""] * (len(COLUMNS) - len(means)) + means)
    return "\n".join(failures) or None


if __name__ == "__main__":
    sys.exit(main())
