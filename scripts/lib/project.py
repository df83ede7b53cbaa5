"""What the scripts share: the places in the checkout, the tools, and the benchmark programs."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TEST_FILES = ROOT / "test-files"
BENCHMARKS = TEST_FILES / "bench"
SOURCE_SUFFIXES = {".ts", ".mts", ".cts", ".tsx", ".js", ".mjs", ".cjs", ".jsx"}


def js_tool(name: str) -> Path:
    return Path(os.environ["INGOT_JS_TOOLS"]).resolve() / "node_modules" / ".bin" / name


def program_environment() -> dict[str, str]:
    """The environment that recorded outputs assume."""
    hidden = {"INGOT_GC", "INGOT_STATS", "FORCE_COLOR", "NO_COLOR", "NODE_OPTIONS"}
    return {name: value for name, value in os.environ.items() if name not in hidden} | {"TZ": "UTC"}


def cases(directory: Path) -> list[Path]:
    """The programs under a directory that have a recorded output, but for those that need npm's packages."""
    sources = (path for path in directory.rglob("*") if path.suffix in SOURCE_SUFFIXES)
    sources = (path for path in sources if path.resolve().parent != TEST_FILES / "packages")
    return sorted(path for path in sources if path.with_suffix(".out").exists())


def benchmarks(filters: list[str]) -> dict[str, Path]:
    """The benchmarks by GROUP/NAME. With filters, those whose name contains any of them."""
    named = {str(path.relative_to(BENCHMARKS).with_suffix("")): path for path in cases(BENCHMARKS)}
    chosen = {name: path for name, path in named.items() if not filters or any(part in name for part in filters)}
    return chosen or sys.exit(f"no benchmark matches {' or '.join(filters)}")


class ProgramError(Exception):
    """A program did not compile, failed, or printed the wrong output."""


def run_checked(command: list, what: str, **options) -> subprocess.CompletedProcess:
    result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, **options)
    if result.returncode != 0:
        detail = result.stderr.decode(errors="replace").strip()[:500]
        raise ProgramError(f"{what} failed with status {result.returncode}: {detail}")
    return result


def compile_program(ingot: str | Path, source: Path, output: Path) -> Path:
    """Compiles from the source's directory, so that the executable does not depend on where the checkout is."""
    run_checked([Path(ingot).resolve(), "compile", source.name, "-o", output], "compiling", cwd=source.parent)
    return output
