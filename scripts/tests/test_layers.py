import tempfile
import unittest
from pathlib import Path

from layers import Crate


class LayersTest(unittest.TestCase):
    def circles(self, files: dict[str, str]):
        root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for name, text in files.items():
            (root / name).parent.mkdir(exist_ok=True)
            (root / name).write_text(text)
        return [(parent, set(names)) for parent, names in Crate(root).circles()]

    def test_a_circle_is_found_through_exports_inner_modules_and_inline_paths(self):
        files = {
            "lib.rs": "pub use c::C;",
            "a.rs": "use crate::{b::{self, B}, d};",
            "b/mod.rs": "mod inner;",
            "b/inner.rs": "use crate::C;",
            "c.rs": "fn f() { super::a::g() }",
            "d.rs": "",
        }
        self.assertEqual(self.circles(files), [((), {"a", "b", "c"})])
        self.assertEqual(self.circles(files | {"c.rs": "// See crate::a.\nuse other::a;"}), [])

    def test_a_module_and_those_inside_it_may_use_each_other(self):
        files = {"lib.rs": "", "a/mod.rs": "use self::b::B;", "a/b.rs": "use super::A;", "a/c.rs": "use super::b;"}
        self.assertEqual(self.circles(files), [])
        self.assertEqual(self.circles(files | {"a/b.rs": "use super::c;"}), [(("a",), {"b", "c"})])
