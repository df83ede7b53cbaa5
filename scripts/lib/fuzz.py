"""Runs generated programs under Node and under ingot in each mode, and reports those on which they differ."""

import argparse
import itertools
import json
import os
import random
import re
import resource
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

import generate
import project
import shrink

TIME_LIMIT = 300
RUN_LIMIT = 20
STRESSED_GC = "zeal=23,protect,verify"
# A profile adds up its runs, and a function must have done some work before it is optimised.
TRAINING_RUNS = 20
# The largest batches pass the size at which the optimizer's evidence turns coarse.
BATCH_SIZES = [50, 100, 100, 200]

BUILDS = {
    "baseline": ["-O0"],
    "default": [],
    "all": ["--optimize-all"],
    "guards": ["--optimize-all", "--fail-guards", "13"],
    "profile": ["--profile-use", "case.profile"],
}
# The file that holds the programs, and its first line.
FORMS = {
    "typescript": ("case.ts", "export {};\n"),
    "sloppy": ("case.cjs", ""),
    "dependency": ("node_modules/generated/index.js", '"use strict";\n'),
}


@dataclass(frozen=True)
class Batch:
    """Programs that share an executable."""

    programs: list[str]
    form: str
    builds: list[str]

    def text(self) -> str:
        body = generate.source(self.programs, typed=self.form == "typescript", trained="profile" in self.builds)
        return FORMS[self.form][1] + body

    def write(self, directory: Path) -> str:
        """Returns the entry."""
        name = FORMS[self.form][0]
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(self.text())
        if self.form != "dependency":
            return name
        (directory / "case.cjs").write_text('require("generated");\n')
        return "case.cjs"


@dataclass(frozen=True)
class Difference:
    # `node` if the programs fail there, which is a fault of the generator.
    build: str
    # The line that Node printed instead, if ingot's run came to an end.
    expected: str
    detail: str


class Trial:
    """One batch in a directory of its own."""

    def __init__(self, directory: Path, batch: Batch, totals: Counter) -> None:
        self.directory, self.entry, self.totals = directory, batch.write(directory), totals

    def run(self, command: list, limit: int = RUN_LIMIT, **environment: str) -> subprocess.CompletedProcess:
        environment = project.program_environment() | environment
        what = Path(command[0]).name
        try:
            return project.run_checked(command, what, cwd=self.directory, env=environment, timeout=limit)
        except subprocess.TimeoutExpired:
            raise project.ProgramError(f"{what} ran out of time") from None

    def compile(self, flags: list[str]) -> Path:
        command = [Path(os.environ["INGOT"]).resolve(), "compile", self.entry, "-o", "case", *flags]
        self.run(command, TIME_LIMIT, INGOT_CACHE_SIZE="0")
        return self.directory / "case"

    def outputs(self, build: str) -> Iterator[tuple[str, bytes]]:
        """What a build prints, with each setting of the collector."""
        if build == "profile":
            recorder = self.compile(["--profile-generate"])
            for _ in range(TRAINING_RUNS):
                self.run([recorder, "training"], INGOT_PROFILE="case.profile")
        executable = self.compile(BUILDS[build])
        for gc in ["", STRESSED_GC]:
            result = self.run([executable], INGOT_GC=gc, INGOT_STATS="1")
            stats = json.loads(result.stderr.splitlines()[-1])
            self.totals["collections"] += stats["minor_collections"] + stats["major_collections"]
            self.totals[f"exits ({build})"] += 0 if gc else stats["guard_exits"]
            yield gc, result.stdout

    def difference(self, builds: list[str]) -> Difference | None:
        build = "node"
        try:
            expected = self.run([project.js_tool("node"), self.entry]).stdout.decode(errors="replace").split("\n")
            for build in builds:
                for gc, output in self.outputs(build):
                    actual = output.decode(errors="replace").split("\n")
                    for wanted, got in itertools.zip_longest(expected, actual, fillvalue=""):
                        if wanted != got:
                            setting = f"with INGOT_GC={gc}\n" if gc else ""
                            return Difference(build, wanted, f"{setting}node:  {wanted}\ningot: {got}")
        except project.ProgramError as error:
            return Difference(build, "", str(error))
        return None


def difference(batch: Batch, totals: Counter) -> Difference | None:
    with tempfile.TemporaryDirectory() as directory:
        return Trial(Path(directory), batch, totals).difference(batch.builds)


def smallest(batch: Batch, found: Difference) -> tuple[Batch, Difference]:
    """The fewest programs that differ in the same build, and then the least of their text."""
    batch = batch if found.build == "node" else replace(batch, builds=[found.build])

    def differs(programs: list[str]) -> bool:
        nonlocal found
        outcome = difference(replace(batch, programs=programs), Counter())
        is_alike = outcome is not None and outcome.build == found.build
        found = outcome if is_alike else found
        return is_alike

    label = re.match(r"#\d+", found.expected)
    suspects = [program for program in batch.programs if label and f'"{label[0]}"' in program]
    programs = suspects if suspects and differs(suspects) else shrink.items(batch.programs, differs)
    if found.build != "node":
        programs = [shrink.text("".join(programs), lambda text: differs([text]))]
    return replace(batch, programs=programs), found


def batches(first: int, options: argparse.Namespace) -> Iterator[tuple[int, Batch]]:
    """Each with its first seed, which also decides how it is built."""
    end = first + options.count
    while first < end:
        choices = random.Random(f"batch {first}")
        seeds = range(first, min(first + choices.choice(BATCH_SIZES), end))
        extra = choices.choice([[]] * 6 + [["guards"]] * 3 + [["profile"]])
        chosen_form = choices.choice(["typescript", "typescript", "sloppy", "dependency"])
        programs = [generate.Program(seed, options.scale).write() for seed in seeds]
        yield (
            first,
            Batch(programs, options.form or chosen_form, options.build or ["baseline", "default", "all", *extra]),
        )
        first = seeds.stop


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/fuzz", description=__doc__)
    parser.add_argument("--seed", type=int, help="the first seed (a fresh one)")
    parser.add_argument("--count", type=int, default=1000, help="how many programs to run (1000)")
    parser.add_argument("--scale", type=int, default=1, help="how long each program is (1)")
    parser.add_argument("--build", choices=BUILDS, action="append", help="a build to try (the first three, and more)")
    parser.add_argument("--form", choices=FORMS, help="how the programs are written (each in turn)")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="how many batches run at once (the cores)")
    parser.add_argument("--keep", type=Path, help="shrink each difference, and write it into this directory")
    parser.add_argument("--first", action="store_true", help="stop at the first difference")
    options = parser.parse_args()
    seed = random.randrange(10**9) if options.seed is None else options.seed
    print(f"fuzz: {options.count} programs from seed {seed}", flush=True)
    failures = []

    def examine(numbered: tuple[int, Batch]) -> Counter:
        (first, batch), totals = numbered, Counter()
        if failures and options.first:
            return totals
        totals["programs"] = len(batch.programs)
        if found := difference(batch, totals):
            failures.append(first)
            where = f"--seed {first} --count {len(batch.programs)} --form {batch.form} --scale {options.scale}"
            if options.keep:
                batch, found = smallest(batch, found)
                batch.write(options.keep / str(first))
            print(f"{found.build} differs with {where}\n  " + found.detail.replace("\n", "\n  "), flush=True)
        return totals

    with ThreadPoolExecutor(options.jobs) as pool:
        totals = sum(pool.map(examine, batches(seed, options)), Counter())
    usages = map(resource.getrusage, [resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN])
    totals["CPU seconds"] = round(sum(usage.ru_utime + usage.ru_stime for usage in usages))
    print(f"fuzz: {len(failures)} differences; " + ", ".join(f"{count} {name}" for name, count in totals.items()))
    sys.exit(1 if failures else 0)


if __name__ == "__main__":
    main()
