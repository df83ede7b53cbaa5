"""Checks the fragments in changelog.d, or moves them into CHANGELOG.md as a release.

A fragment is SLUG.KIND.md, where KIND is added, changed, fixed or removed. It holds one paragraph of
plain sentences about what changed for users.
"""

import argparse
import datetime
import re
import sys
import textwrap
from pathlib import Path

from project import ROOT

KINDS = ["added", "changed", "fixed", "removed"]
NAME = re.compile(rf"[a-z0-9]+(-[a-z0-9]+)*\.({'|'.join(KINDS)})\.md")
MAX_LENGTH = 600
TITLE = "# Changelog\n"


def fragments(root: Path) -> list[Path]:
    return sorted(path for path in (root / "changelog.d").iterdir() if path.name != "README.md")


def problem(fragment: Path) -> str | None:
    if not NAME.fullmatch(fragment.name):
        return f"the name must be SLUG.KIND.md, with a lower-case slug and a kind among {', '.join(KINDS)}"
    text = fragment.read_text().strip()
    if not text.endswith("."):
        return "the text must be whole sentences, and end with a full stop"
    if "\n\n" in text or re.search(r"^(#|[-*] )", text, re.MULTILINE):
        return "the text must be one paragraph, without a heading or a list"
    if len(text) > MAX_LENGTH:
        return f"the text must have at most {MAX_LENGTH} characters"
    return None


def check(root: Path) -> list[str]:
    return [f"changelog.d/{path.name}: {found}" for path in fragments(root) if (found := problem(path))]


def assemble(root: Path, version: str, date: datetime.date) -> list[str]:
    """Returns the problems that prevent the release, having changed nothing if there are any."""
    changelog = root / "CHANGELOG.md"
    earlier = changelog.read_text().removeprefix(TITLE) if changelog.exists() else ""
    if f"\n## {version} " in earlier:
        return [f"CHANGELOG.md has the version {version} already"]
    if problems := check(root) if fragments(root) else ["changelog.d has no fragment"]:
        return problems

    release = f"\n## {version} ({date})\n"
    for kind in KINDS:
        texts = [" ".join(path.read_text().split()) for path in fragments(root) if path.name.endswith(f".{kind}.md")]
        wrapper = textwrap.TextWrapper(120, "- ", "  ", break_long_words=False, break_on_hyphens=False)
        if texts:
            release += f"\n### {kind.capitalize()}\n\n" + "".join(wrapper.fill(text) + "\n" for text in texts)
    changelog.write_text(TITLE + release + earlier)
    for fragment in fragments(root):
        fragment.unlink()
    return []


def main() -> str | None:
    parser = argparse.ArgumentParser("scripts/changelog", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("check", help="check the form of every fragment")
    commands.add_parser("assemble", help="move the fragments into CHANGELOG.md").add_argument("version")
    arguments = parser.parse_args()
    problems = check(ROOT) if arguments.command == "check" else assemble(ROOT, arguments.version, datetime.date.today())
    return "\n".join(problems) or None


if __name__ == "__main__":
    sys.exit(main())
