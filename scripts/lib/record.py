"""Records what Node 26 prints for test programs, as NAME.out and (unless the status is 0) NAME.exit.

Programs under a directory named `typescript` go through tsc first, since they use syntax that Node
cannot strip. Programs that need ingot itself (ingot:internals, or a `// flags:` line) are skipped.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from project import TEST_FILES, cases, js_tool, program_environment

NEEDS_INGOT = re.compile(rb"ingot:internals|^// flags:", re.MULTILINE)
TIME_LIMIT = 120


def run_in_node(source: Path) -> dict[Path, bytes | None]:
    """What each of the case's result files should hold, or None if it should not exist."""
    transpile = "typescript" in source.parts[len(TEST_FILES.parts) :]
    hooks = ["--import", Path(__file__).with_name("transpile.mjs").as_uri()] if transpile else []
    # Node drops output to a pipe when a program exits early, so it writes to a file.
    with tempfile.TemporaryDirectory() as directory, tempfile.TemporaryFile() as stdout:
        status = subprocess.run(
            [js_tool("node"), "--no-warnings", *hooks, source],
            cwd=directory,
            env=program_environment(),
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=subprocess.DEVNULL,
            timeout=TIME_LIMIT,
        ).returncode
        stdout.seek(0)
        exit_file = f"{status}\n".encode() if status else None
        return {source.with_suffix(".out"): stdout.read(), source.with_suffix(".exit"): exit_file}


def main() -> int:
    parser = argparse.ArgumentParser("scripts/record", description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, default=[TEST_FILES], help="programs, or directories of cases")
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if a recording would change")
    arguments = parser.parse_args()
    for path in arguments.paths:
        if not path.exists():
            parser.error(f"{path} does not exist")

    changes = 0
    for source in (case for path in arguments.paths for case in (cases(path) if path.is_dir() else [path])):
        if NEEDS_INGOT.search(source.read_bytes()):
            print(f"skipped {source}: it needs ingot")
            continue
        for file, contents in run_in_node(source.resolve()).items():
            if contents == (file.read_bytes() if file.exists() else None):
                continue
            changes += 1
            print(f"{'differs' if arguments.check else 'recorded'} {file}")
            if not arguments.check:
                file.unlink() if contents is None else file.write_bytes(contents)
    return int(arguments.check and changes > 0)


if __name__ == "__main__":
    sys.exit(main())
