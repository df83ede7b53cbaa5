import shutil
import tempfile
import unittest
from dataclasses import asdict
from pathlib import Path
from xml.etree import ElementTree

from bench import Row, Sample, means
from project import ROOT, benchmarks
from publish import publish


class BenchTest(unittest.TestCase):
    def test_ingot_is_compared_with_the_faster_and_with_the_leaner_rival(self):
        row = Row.of({"ingot": Sample(1, 10), "node": Sample(3, 40), "bun": Sample(2, 80)})
        self.assertEqual((row.speedup, row.memory_ratio), (2, 0.25))

    def test_means_are_geometric_and_by_group(self):
        result = means({"a/x": Row({}, 1, 1), "a/y": Row({}, 4, 1), "b/z": Row({}, 16, 1)})
        self.assertEqual(
            {group: round(mean["speedup"], 6) for group, mean in result.items()}, {"a/": 2, "b/": 16, "all": 4}
        )

    def test_a_report_becomes_the_figures_and_the_chart_of_the_manual(self):
        root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        shutil.copytree(ROOT / "docs", root / "docs")
        shutil.copy(ROOT / "README.md", root)
        row = asdict(Row.of({"ingot": Sample(1, 10), "node": Sample(7, 40), "bun": Sample(14, 80)}))
        versions = {"node": "v26.0.0", "bun": "1.4.0"}
        publish({"scale": 3, "runs": 5, "versions": versions, "programs": dict.fromkeys(benchmarks([]), row)}, root)

        self.assertRegex((root / "README.md").read_text(), r"are 7\.0 times as fast(?s:.*)25%")
        line = "| `alloc/tree` | 1.00 | 7.00 | 14.00 | 7.00x | 10 | 0.25 |"
        self.assertIn(line, (root / "docs/performance.md").read_text())
        bars = ElementTree.parse(root / "docs/benchmarks.svg").findall("{*}rect")
        self.assertEqual([float(bar.get("width")) for bar in bars[:3]], [15, 105, 210])
