"""Runs the commands that the manual and `--help` show, and follows the manual's links."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from project import ROOT

INGOT = Path(os.environ["INGOT"]).resolve()
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]

# The commands that build or test ingot itself, by their start, with what runs them instead.
RUN_ELSEWHERE = {
    "scripts/ingot ": "scripts/check-install sources",
    "cargo install ": "scripts/check-install sources",
    "scripts/test": ".ci/run",
    "scripts/cross-runtime ": "scripts/check-install aarch64",
    "ingot compile app.ts --target aarch64": "scripts/check-install aarch64",
    "$EDITOR ": "a contributor",
    "scripts/record ": "a contributor",
    "scripts/fuzz ": "scripts/tests/test_stress.py, with fewer programs",
    "INGOT_GC=zeal=100,protect,verify scripts/test262 ": "a contributor who has test262",
    "node scripts/intl-data/": "a contributor",
}

# The manual breaks at line 12, and profiles the program.
PROGRAM = """function collatz(start: number): number {
  let steps = 0;
  for (let n = start; n !== 1; steps++) n = n % 2 === 0 ? n / 2 : 3 * n + 1;
  return steps;
}
function total(limit: number): number {
  let sum = 0;
  for (let start = 1; start < limit; start++) sum += collatz(start);
  return sum;
}
const limit = process.argv.some((argument) => argument.endsWith("-input")) ? 100 : 100_000;
console.log("steps:", total(limit));
"""

# What a command must print, by its start.
OUTPUTS = {
    "ingot run ": "steps: 10753712",
    "./app ": "steps: 3117",
    "ingot explain app.ts": "optimised",
    "ingot explain --size ": "app.ts",
    "gdb -ex ": "at app.ts:12",
    "perf record ": "js.total.",
}


def shell_commands(page: Path) -> list[str]:
    blocks = re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)
    return "".join(blocks).replace("\\\n", "").splitlines()


def help_examples(*command: str) -> list[str]:
    text = subprocess.check_output([INGOT, *command, "--help"], text=True)
    return [line.strip().split("  ")[0] for line in text.partition("Examples:\n")[2].splitlines() if line]


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Manual(unittest.TestCase):
    def setUp(self):
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for folder in ["bin", "dist", ".local/share/bash-completion/completions", ".config/fish/completions"]:
            (self.home / folder).mkdir(parents=True)
        (self.home / "bin/ingot").symlink_to(INGOT)
        (self.home / "bin/less").symlink_to("/bin/cat")
        (self.home / "package.json").write_text('{ "name": "app", "type": "module", "bin": "app.ts" }')
        for name in ["app.ts", "server.ts"]:
            (self.home / name).write_text(PROGRAM)

    def start(self, command: str, **streams) -> subprocess.Popen:
        places = {"HOME": self.home, "INGOT_CACHE_DIR": self.home / "cache"}
        environment = os.environ | places | {"PATH": f"{self.home}/bin:{os.environ['PATH']}"}
        shell = ["timeout", "120", "bash", "-o", "pipefail", "-c", command]
        return subprocess.Popen(shell, cwd=self.home, env=environment, text=True, stdin=subprocess.DEVNULL, **streams)

    def output_of(self, command: str) -> str:
        """What a command prints. One that watches is ended after its first line."""
        if "--watch" in command:
            with self.start(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as watcher:
                line = watcher.stdout.readline()
                watcher.terminate()
                return line
        # Into a pipe, `perf record` would write its samples.
        with tempfile.TemporaryFile("w+") as log:
            status = self.start(command, stdout=log, stderr=log).wait()
            log.seek(0)
            output = log.read()
        self.assertEqual(status, 0, output)
        return output

    def run_all(self, commands: list[str]):
        self.assertGreater(len(commands), 10)
        for command in commands:
            with self.subTest(command):
                if command.startswith("perf ") and self.output_of("perf record true || echo no").endswith("no\n"):
                    self.skipTest("this kernel does not let perf sample")
                output = self.output_of(command)
                for start, expected in OUTPUTS.items():
                    if command.startswith(start):
                        self.assertIn(expected, output)

    def test_the_commands_of_the_pages_work(self):
        commands = [command for page in PAGES for command in shell_commands(page)]
        self.run_all([command for command in commands if not command.startswith(tuple(RUN_ELSEWHERE))])

    def test_the_examples_of_the_help_work(self):
        commands = [[], ["compile"], ["run"], ["explain"], ["completions"]]
        self.run_all([example for command in commands for example in help_examples(*command)])

    def test_links_lead_somewhere(self):
        for page in [*PAGES, ROOT / "examples/README.md"]:
            for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
                with self.subTest(f"{page.name}: {path}#{anchor}"):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    self.assertTrue(not anchor or anchor in anchors(target))

    def test_the_paths_that_the_pages_name_exist(self):
        for page in PAGES:
            named = re.findall(r"`((?:compiler|codegen|runtime|scripts|test-files)/[\w./-]+)[` ]", page.read_text())
            missing = [path for path in named if not re.search("[A-Z]{4}", path) and not (ROOT / path).exists()]
            self.assertEqual(missing, [], page.name)
