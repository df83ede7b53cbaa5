import unittest

from bench import Row, Sample, means


class BenchTest(unittest.TestCase):
    def test_ingot_is_compared_with_the_faster_and_with_the_leaner_rival(self):
        row = Row.of({"ingot": Sample(1, 10), "node": Sample(3, 40), "bun": Sample(2, 80)})
        self.assertEqual((row.speedup, row.memory_ratio), (2, 0.25))

    def test_means_are_geometric_and_by_group(self):
        result = means({"a/x": Row({}, 1, 1), "a/y": Row({}, 4, 1), "b/z": Row({}, 16, 1)})
        self.assertEqual(
            {group: round(mean["speedup"], 6) for group, mean in result.items()}, {"a/": 2, "b/": 16, "all": 4}
        )
