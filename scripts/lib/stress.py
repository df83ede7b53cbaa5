"""Measures ingot against its limits of time and memory, and fails if it passes one."""

import argparse
import os
import re
import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import project
import soak

CORPUS = project.TEST_FILES / "stress"
MAX_MEGABYTES = 1500
MAX_RUN_SECONDS = 20
MAX_BUILD_SECONDS = 30
MAX_REFUSAL_SECONDS = 2
MAX_DIAGNOSTIC_BYTES = 4000
# What ten times the input may cost.
MAX_GROWTH = 15
# A shorter time is mostly noise, so growth is reckoned from this one.
LEAST_SECONDS = 0.02
# The sizes in make-sources.mjs, and what follows from them, for inputs of ten times the size.
TENFOLD = {size: size + "0" for size in ["500", "1000", "5000", "15000", "20000", "100000", "200000"]}
TENFOLD |= {"499": "4999", "m499": "m4999", "2001": "20001"}

# A name, the figures, and what is wrong if anything is.
Finding = tuple[str, str, list[str]]


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


@dataclass
class Cost:
    """Of one process. Time is CPU time, which other work on the machine changes least."""

    seconds: float
    megabytes: float
    result: subprocess.CompletedProcess

    @staticmethod
    def of(command: list, directory: Path, **environment: str) -> "Cost":
        with tempfile.NamedTemporaryFile("r") as report, tempfile.TemporaryFile() as output:
            # `time` gives the peak of this one process, but only hundredths of a second.
            before = children_seconds()
            # Node loses output to a pipe if it exits early.
            result = subprocess.run(
                ["/usr/bin/time", "-q", "-f", "%M", "-o", report.name, "timeout", "600", *command],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.PIPE,
                cwd=directory,
                env=project.program_environment() | environment,
                check=False,
            )
            seconds = children_seconds() - before
            output.seek(0)
            result.stdout = output.read()
            return Cost(seconds, float(report.read()) / 1024, result)

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s {self.megabytes:.0f} MiB"

    def beyond(self, seconds: float) -> list[str]:
        return [f"over {seconds} s"] * (self.seconds > seconds) + ["too much memory"] * (self.megabytes > MAX_MEGABYTES)

    def mismatch(self, source: Path) -> list[str]:
        status = source.with_suffix(".exit")
        expected = (source.with_suffix(".out").read_bytes(), int(status.read_text()) if status.exists() else 0)
        return ["not what Node prints"] * ((self.result.stdout, self.result.returncode) != expected)

    def growth_to(self, larger: "Cost") -> float:
        return larger.seconds / max(self.seconds, LEAST_SECONDS)


def scaled(command: list, scratch: Path) -> tuple[Cost, float]:
    """The cost at scale 10, and its ratio to that at scale 1. Each is the least of five, since noise only adds."""
    turns = [[Cost.of([*command, scale], scratch) for scale in ("1", "10")] for _ in range(5)]
    plain, larger = (min(costs, key=lambda cost: cost.seconds) for costs in zip(*turns, strict=True))
    return larger, plain.growth_to(larger)


def corpus(options: argparse.Namespace, scratch: Path) -> Iterator[Finding]:
    for source in project.cases(CORPUS):
        name, node = str(source.relative_to(CORPUS)), [project.js_tool("node"), source]
        if options.only not in name:
            continue
        program = [project.compile_program(os.environ["INGOT"], source, scratch / "program")]
        plain, tiny = Cost.of(program, scratch), Cost.of(program, scratch, INGOT_GC="nursery=64K")
        figures = f"{plain}; tiny nursery {tiny}"
        faults = [fault for cost in (plain, tiny) for fault in cost.mismatch(source) + cost.beyond(MAX_RUN_SECONDS)]
        if name.startswith("gc/"):
            rival = Cost.of(node, scratch)
            figures += f"; Node {rival}"
            faults += ["more memory than Node"] * (plain.megabytes > rival.megabytes)
        elif name.startswith("scaling/"):
            larger, growth = scaled(program, scratch)
            figures += f"; scale 10 {larger}, {growth:.1f}x"
            faults += ["fails at scale 10"] * (larger.result.returncode != 0)
            if growth > MAX_GROWTH:
                _, allowed = scaled(node, scratch)
                figures += f"; Node {allowed:.1f}x"
                faults += ["grows too fast"] * (growth > allowed)
        yield name, figures, faults


def build(case: Path) -> tuple[Cost, list[str]]:
    """Compiles one case of make-sources.mjs, and checks that it runs or is refused as it should be."""
    expectation = next(path for path in case.iterdir() if path.suffix in (".out", ".refuse"))
    source = next(path for path in map(expectation.with_suffix, project.SOURCE_SUFFIXES) if path.exists())
    command = [Path(os.environ["INGOT"]).resolve(), "compile", source.name, "-o", "program"]
    cost = Cost.of(command, case, INGOT_CACHE_SIZE="0")
    status, diagnostic = cost.result.returncode, cost.result.stderr.decode(errors="replace")
    if expectation.suffix == ".refuse":
        is_clear = all(words in diagnostic for words in expectation.read_text().splitlines())
        is_refused = status == 1 and is_clear and len(diagnostic) < MAX_DIAGNOSTIC_BYTES
        return cost, [] if is_refused else [f"status {status}: {diagnostic[:300]}"]
    if status != 0:
        return cost, [f"status {status}: {diagnostic[:300]}"]
    return cost, Cost.of([case / "program"], case).mismatch(source)


def sources(options: argparse.Namespace, scratch: Path) -> Iterator[Finding]:
    script = (CORPUS / "make-sources.mjs").read_text()
    scripts = {"plain": script, "tenfold": re.sub(r"\b\w+\b", lambda word: TENFOLD.get(word[0], word[0]), script)}
    for size in ["plain"] + ["tenfold"] * options.tenfold:
        (scratch / f"{size}.mjs").write_text(scripts[size])
        project.run_checked([project.js_tool("node"), f"{size}.mjs", size], "make-sources.mjs", cwd=scratch)
    for case in sorted(scratch.glob("plain/*/*")):
        name = str(case.relative_to(scratch / "plain"))
        if options.only not in name:
            continue
        cost, faults = build(case)
        figures = str(cost)
        if not options.untimed:
            faults += cost.beyond(MAX_REFUSAL_SECONDS if name.startswith("refuse/") else MAX_BUILD_SECONDS)
        if options.tenfold and not name.startswith("editor/"):
            larger, more = build(scratch / "tenfold" / name)
            growth = (cost.growth_to(larger), larger.megabytes / cost.megabytes)
            figures += f"; tenfold {larger}, {growth[0]:.1f}x and {growth[1]:.1f}x"
            faults += more + ["grows too fast"] * (max(growth) > MAX_GROWTH)
        yield name, figures, faults


def server(options: argparse.Namespace, scratch: Path) -> Iterator[Finding]:
    yield "soak", *soak.run(options.seconds, scratch)


def pauses(_: argparse.Namespace, scratch: Path) -> Iterator[Finding]:
    """These are goals, so they are shown and never fail."""
    source = project.TEST_FILES / "limits" / "programs" / "large-heap.mjs"
    ours = Cost.of([project.compile_program(os.environ["INGOT"], source, scratch / "heap")], scratch, INGOT_GC="diag")
    found = re.findall(r"(minor|major): .* pause=(\d+)us", ours.result.stderr.decode())
    yield "ingot", f"{ours}; {describe_pauses([(kind, int(time) / 1000) for kind, time in found])}", []
    rival = Cost.of([project.js_tool("node"), "--trace-gc", source], scratch)
    found = re.findall(r"ms: (\D+).* MB, +([\d.]+) /", rival.result.stdout.decode())
    times = [("major" if "Compact" in kind else "minor", float(time)) for kind, time in found]
    yield "Node", f"{rival}; {describe_pauses(times)}", []


def describe_pauses(milliseconds: list[tuple[str, float]]) -> str:
    minor, major = (sorted(time for kind, time in milliseconds if kind == wanted) for wanted in ("minor", "major"))
    median, rare = minor[len(minor) // 2], minor[len(minor) * 99 // 100]
    return f"minor median {median:.1f} ms, 99% {rare:.1f}, longest {minor[-1]:.1f}; longest major {major[-1]:.0f} ms"


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/stress", description=__doc__)
    commands = parser.add_subparsers(required=True)
    of_corpus = commands.add_parser("corpus", help="run the programs of test-files/stress")
    of_sources = commands.add_parser("sources", help="compile what make-sources.mjs writes")
    of_server = commands.add_parser("soak", help="keep a server under steady load on loopback")
    of_pauses = commands.add_parser("pauses", help="time the collections of a large heap, beside Node's")
    for command, check in [(of_corpus, corpus), (of_sources, sources), (of_server, server), (of_pauses, pauses)]:
        command.set_defaults(check=check)
    for command in (of_corpus, of_sources):
        command.add_argument("only", nargs="?", default="", help="only the cases whose name contains this")
    of_sources.add_argument("--tenfold", action="store_true", help="also compile inputs of ten times the size")
    of_sources.add_argument("--untimed", action="store_true", help="allow any cost, as a development build needs")
    of_server.add_argument("--seconds", type=int, default=600, help="for how long (600)")
    options = parser.parse_args()

    verdicts = []
    with tempfile.TemporaryDirectory() as scratch:
        for name, figures, faults in options.check(options, Path(scratch)):
            print(f"{name:42} {figures}" + "".join(f"\n  FAILED: {fault}" for fault in faults), flush=True)
            verdicts.append(not faults)
    print(f"stress: {sum(verdicts)} passed, {len(verdicts) - sum(verdicts)} failed")
    sys.exit(0 if verdicts and all(verdicts) else 1)


if __name__ == "__main__":
    main()
