"""Runs generated programs under Node and under ingot in each mode, and reports the seeds on which they differ."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import generate
import project

MODES = {"baseline": ["-O0"], "default": [], "all": ["--optimize-all"]}
BATCH = 20
TIME_LIMIT = 120


def run(command: list, environment: dict[str, str]) -> str:
    """What a command prints, and how it ended if it failed."""
    try:
        result = subprocess.run(command, capture_output=True, timeout=TIME_LIMIT, env=environment, check=False)
    except subprocess.TimeoutExpired:
        return "failed: out of time"
    failure = f"failed with status {result.returncode}: {result.stderr.decode(errors='replace')[:400]}"
    return result.stdout.decode(errors="replace") + (failure if result.returncode else "")


def difference(source: str, modes: list[str], gc: str | None) -> str | None:
    """Describes the first line that ingot gets wrong. A program that fails under Node shows nothing."""
    environment = project.program_environment()
    with tempfile.TemporaryDirectory() as directory:
        path, executable = Path(directory, "case.ts"), Path(directory, "case")
        path.write_text(source)
        expected = run([project.js_tool("node"), path], environment)
        for mode in modes if "failed" not in expected else []:
            actual = run([os.environ["INGOT"], "compile", path, "-o", executable, *MODES[mode]], environment)
            actual = actual or run([executable], environment | ({"INGOT_GC": gc} if gc else {}))
            for wanted, got in zip(expected.split("\n"), [*actual.split("\n"), ""], strict=False):
                if wanted != got:
                    return f"{mode}:\n  node:  {wanted}\n  ingot: {got if 'failed' not in got else actual[-500:]}"
        return None if "failed" not in expected else "rejected"


def shrink(source: str, modes: list[str], gc: str | None) -> str:
    """Drops lines, and the blocks that they open, for as long as a difference remains."""
    lines, start = source.split("\n"), generate.PREAMBLE.count("\n")
    while start < len(lines):
        end, open_blocks = start, 0
        while end < len(lines) and (end == start or open_blocks > 0):
            open_blocks += lines[end].count("{") - lines[end].count("}")
            end += 1
        smaller = lines[:start] + lines[end:]
        if open_blocks == 0 and difference("\n".join(smaller), modes, gc) not in (None, "rejected"):
            lines = smaller
        else:
            start += 1
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/fuzz", description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="the first seed (0)")
    parser.add_argument("--count", type=int, default=1000, help="how many cases to run (1000)")
    parser.add_argument("--mode", choices=MODES, action="append", help="a mode to compile in (all three)")
    parser.add_argument("--gc", help="the INGOT_GC to run under")
    parser.add_argument("--keep", type=Path, help="write each case that differs into this directory")
    parser.add_argument("--shrink", action="store_true", help="shrink the cases that are kept")
    options = parser.parse_args()
    modes, end = options.mode or list(MODES), options.seed + options.count

    failed = rejected = 0
    pending = [range(first, min(first + BATCH, end)) for first in reversed(range(options.seed, end, BATCH))]
    while pending:
        seeds = pending.pop()
        found = difference(generate.program(seeds), modes, options.gc)
        if found is not None and len(seeds) > 1:
            pending += [seeds[len(seeds) // 2 :], seeds[: len(seeds) // 2]]
        elif found == "rejected":
            rejected += 1
        elif found is not None:
            failed += 1
            print(f"seed {seeds[0]}, {found}", flush=True)
            if options.keep:
                source = generate.program(seeds)
                options.keep.mkdir(parents=True, exist_ok=True)
                kept = shrink(source, modes, options.gc) if options.shrink else source
                Path(options.keep, f"seed-{seeds[0]}.ts").write_text(kept)
    print(f"fuzz: {options.count - failed - rejected} passed, {failed} failed, {rejected} skipped")
    sys.exit(1 if failed or rejected * 10 > options.count else 0)


if __name__ == "__main__":
    main()
