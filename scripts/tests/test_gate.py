import contextlib
import io
import os
import tempfile
import unittest
from pathlib import Path

import gate

PROGRAM = """
let sum = 0;
for (let round = 0; round < ROUNDS; round++) {
    sum = 0;
    for (let i = 0; i < 200000; i++) sum += (globalThis.last = { i }).i;
}
console.log(sum);
"""


class GateTest(unittest.TestCase):
    def setUp(self):
        self.directory = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def check(self, rounds: int, output: str = "19999900000\n", update: bool = False) -> tuple[bool, str]:
        source = self.directory / "program.js"
        source.write_text(PROGRAM.replace("ROUNDS", str(rounds)))
        source.with_suffix(".out").write_text(output)
        with contextlib.redirect_stdout(io.StringIO()) as report:
            passed = gate.check(os.environ["INGOT"], {"program": source}, self.directory / "baseline.json", update)
        return passed, report.getvalue()

    def test_a_real_slowdown_trips_the_gate_until_the_baseline_is_updated(self):
        self.assertEqual(self.check(4), (False, "WORSE  program: not in the baseline\n"))
        self.assertTrue(self.check(4, update=True)[0])
        self.assertEqual(self.check(4), (True, ""))

        passed, report = self.check(6)
        self.assertFalse(passed)
        self.assertIn("WORSE  program: instructions", report)
        self.assertIn("WORSE  program: bytes_allocated", report)

        self.assertTrue(self.check(6, update=True)[0])
        passed, report = self.check(4)
        self.assertTrue(passed)
        self.assertIn("better program: instructions", report)

    def test_a_wrong_output_never_becomes_the_baseline(self):
        self.assertEqual(self.check(1, output="0\n", update=True), (False, "FAILED program: the output is wrong\n"))

    def test_a_slower_builtin_trips_the_gate(self):
        def check(instructions: int, update: bool = False) -> bool:
            with contextlib.redirect_stdout(io.StringIO()):
                return gate.check_rows({"row": instructions}, self.directory / "builtins.json", update)

        self.assertFalse(check(1_000_000))
        self.assertTrue(check(1_000_000, update=True))
        self.assertTrue(check(1_100_000))
        self.assertFalse(check(1_500_000))
