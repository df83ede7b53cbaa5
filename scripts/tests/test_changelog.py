import datetime
import tempfile
import unittest
from pathlib import Path

import changelog

DATE = datetime.date(2030, 1, 2)


class ChangelogTest(unittest.TestCase):
    def setUp(self):
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.root / "changelog.d").mkdir()

    def write(self, fragments: dict[str, str]):
        for name, text in fragments.items():
            (self.root / "changelog.d" / name).write_text(text)

    def test_each_malformed_fragment_is_reported_and_stops_a_release(self):
        bad = {"a.improved.md": "Fine.", "B.added.md": "Fine.", "c.added.md": "", "d.fixed.md": "- A list."}
        self.write(bad | {"good.added.md": "Fine.\n"})
        problems = changelog.assemble(self.root, "1.0.0", DATE)
        self.assertEqual([problem.split(":")[0] for problem in problems], [f"changelog.d/{n}" for n in sorted(bad)])
        self.assertEqual(len(changelog.fragments(self.root)), 5)

    def test_a_release_goes_first_and_consumes_its_fragments(self):
        self.write({"b.fixed.md": "A fix.\n", "a.added.md": "A\nfeature.\n"})
        self.assertEqual(changelog.assemble(self.root, "1.0.0", DATE), [])
        self.write({"c.removed.md": "A flag.\n"})
        self.assertEqual(changelog.assemble(self.root, "1.0.0", DATE), ["CHANGELOG.md has the version 1.0.0 already"])
        self.assertEqual(changelog.assemble(self.root, "2.0.0", DATE), [])
        self.assertEqual(
            (self.root / "CHANGELOG.md").read_text(),
            "# Changelog\n\n## 2.0.0 (2030-01-02)\n\n### Removed\n\n- A flag.\n"
            "\n## 1.0.0 (2030-01-02)\n\n### Added\n\n- A feature.\n\n### Fixed\n\n- A fix.\n",
        )
        self.assertEqual(changelog.fragments(self.root), [])
