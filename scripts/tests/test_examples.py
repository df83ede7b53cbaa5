"""Compiles the programs under examples, and compares what they do with what they do under Node."""

import http.client
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from project import ROOT, js_tool

NODE = js_tool("node")
REQUESTS = [
    ("POST", "/links", '{"url": "https://example.com/a b"}'),
    ("GET", "/1", None),
    ("GET", "/links/1", None),
    ("GET", "/2", None),
    ("POST", "/links", '{"url": "mailto:a"}'),
    ("POST", "/links", "{"),
    ("POST", "/links", " " * 5000),
]


def outcome(*command: str | Path) -> tuple[int, str, str]:
    done = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
    return done.returncode, done.stdout, done.stderr


def answers(*command: str | Path) -> list[tuple[int, str | None, bytes]]:
    found = []
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env={**os.environ, "PORT": "0"}) as server:
        try:
            address = server.stdout.readline().strip().removeprefix("http://")
            connection = http.client.HTTPConnection(address, timeout=20)
            for request in REQUESTS:
                connection.request(*request)
                response = connection.getresponse()
                found.append((response.status, response.getheader("Location"), response.read()))
            connection.close()
        finally:
            server.terminate()
    return found


class Examples(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())) / "examples"
        shutil.copytree(ROOT / "examples", self.folder, ignore=shutil.ignore_patterns("node_modules"))

    def compile(self, name: str) -> tuple[Path, Path]:
        source, executable = self.folder / f"{name}.ts", self.folder / name
        self.assertEqual(outcome(os.environ["INGOT"], "compile", "-O0", source, "-o", executable), (0, "", ""))
        return source, executable

    def test_outline(self) -> None:
        install = ["npm", "install", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund", "--silent"]
        subprocess.run(install, cwd=self.folder, check=True)
        source, executable = self.compile("outline")
        page = ROOT / "docs/command-line.md"
        self.assertIn("The cache (", outcome(executable, page)[1])
        for arguments in [[page], ["--json", "-d2", page], ["-d9", page], [self.folder / "missing"], ["--help"]]:
            self.assertEqual(outcome(executable, *arguments), outcome(NODE, source, *arguments))

    def test_shortener(self) -> None:
        source, executable = self.compile("shortener")
        found = answers(executable)
        self.assertEqual([status for status, _, _ in found], [201, 302, 200, 404, 400, 400, 413])
        self.assertEqual(found, answers(NODE, source))

    def test_heat(self) -> None:
        source, executable = self.compile("heat")
        self.assertIn("25.0000°", outcome(executable, "41")[1])
        for size in ["41", "4"]:
            self.assertEqual(outcome(executable, size), outcome(NODE, source, size))
