"""Short runs of `scripts/fuzz` and `scripts/stress`, and proof that the first can fail."""

import os
import subprocess
import sys
import unittest
from pathlib import Path

import generate
import project
import shrink


def script(name: str, *arguments: str, **environment: str) -> subprocess.CompletedProcess:
    command = [sys.executable, project.ROOT / "scripts" / "lib" / f"{name}.py", *arguments]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment, check=False)


class FuzzTest(unittest.TestCase):
    def test_generated_programs_agree_with_node_in_every_build_and_form(self):
        for seed, form, builds in [
            (0, "typescript", ["baseline", "default", "all", "guards"]),
            (1000, "sloppy", ["baseline", "profile", "guards"]),
            (2000, "dependency", ["baseline", "default", "all"]),
        ]:
            chosen = [f"--build={build}" for build in builds]
            result = script("fuzz", f"--seed={seed}", "--count=100", f"--form={form}", *chosen)
            self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
            for build in builds[1:]:
                self.assertRegex(result.stdout, rf"[1-9]\d* exits \({build}\)")

    def test_a_missing_barrier_guard_or_sign_of_zero_is_caught(self):
        # `cargo test` builds compiler/cli/examples/faulty.rs there.
        faulty = str(Path(os.environ["INGOT"]).parent / "examples" / "faulty")
        for fault, symptom in [("barrier", "the heap is corrupt"), ("guard", ""), ("zero", "ingot: #")]:
            arguments = ["--seed=0", "--count=3000", "--build=all", "--first", "--jobs=1"]
            result = script("fuzz", *arguments, INGOT=faulty, FAULT=fault)
            self.assertIn("all differs", result.stdout, fault)
            self.assertIn(symptom, result.stdout)
            self.assertNotIn("faulty failed", result.stdout)

    def test_a_seed_gives_one_program_and_every_declaration_is_used(self):
        programs = [generate.Program(seed) for seed in range(1500)]
        texts = [program.write() for program in programs]
        self.assertEqual(texts[7], generate.Program(7).write())
        declarations = {name for name in generate.GRAMMAR.declarations if not name.startswith("show")}
        self.assertEqual({name for program in programs for name in program.declared}, declarations)

    def test_shrinking_keeps_only_what_fails(self):
        self.assertEqual(shrink.items(list("abcdefg"), lambda items: {"b", "f"} <= set(items)), ["b", "f"])
        source = "let a = 1;\nif (a) {\nb();\n}\nif (b) {\nc();\nbad((a * 22), (b + 33));\n}\n"
        self.assertEqual(shrink.text(source, lambda text: "b + 33" in text), "if (b) {\nbad((1), (b + 33));\n}\n")


class StressTest(unittest.TestCase):
    def test_made_sources_are_compiled_or_refused(self):
        result = script("stress", "sources", "--untimed")
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        self.assertIn("19 passed", result.stdout)
