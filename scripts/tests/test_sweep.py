import sys
import unittest

from sweep import measure, speedups


def engine(nanoseconds: int, result: int) -> list[str]:
    return [sys.executable, "-c", f'print(\'{{"name": "x", "nanoseconds": {nanoseconds}, "result": {result}}}\')']


class SweepTest(unittest.TestCase):
    def test_the_worst_ratio_to_the_faster_rival_comes_first(self):
        times = {"a": {"ingot": 1, "node": 3, "bun": 2}, "b": {"ingot": 4, "node": 1, "bun": 8}}
        self.assertEqual(list(speedups(times).items()), [("b", 0.25), ("a", 2)])

    def test_a_row_with_different_results_is_reported(self):
        for result, differing in [(0, []), (1, ["x"])]:
            commands = {"ingot": engine(1, 0), "node": engine(2, result)}
            self.assertEqual(measure(commands, [], 1, 1), ({"x": {"ingot": 1, "node": 2}}, differing))
