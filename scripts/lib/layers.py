"""Fails if the modules of a crate use each other in a circle. Cargo sees to that between crates.

A module and those inside it count as one for its siblings, and may use each other. Paths are read from the text, so a
method that one module adds to another's type makes no edge.
"""

import graphlib
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import project

# The language defines its parts in terms of each other. See "What always holds" in docs/architecture.md.
MUTUALLY_RECURSIVE = project.ROOT / "runtime/core"

Module = tuple[str, ...]
USE = re.compile(r"^ *(pub(?:\(\w+\))? )?use ([^;]+);", re.MULTILINE)
INLINE_PATH = re.compile(r"(?<!\$)\b(?:crate|super)(?:::\w+)+")


def paths_in(tree: str) -> Iterator[list[str]]:
    """The paths that a `use` names, with its braces multiplied out."""
    prefixes: list[list[str]] = [[]]
    path: list[str] = []
    for token in re.findall(r"\w+|[{},*]", re.sub(r"\s+as\s+\w+", "", tree) + ","):
        if token == "{":
            prefixes.append(prefixes[-1] + path)
        elif token not in ",}":
            path.append(token)
            continue
        elif path:
            yield prefixes[-1] + path
        if token == "}":
            prefixes.pop()
        path = []


class Crate:
    def __init__(self, sources: Path) -> None:
        self.code: dict[Module, str] = {}
        for file in sorted(sources.rglob("*.rs")):
            parts = file.relative_to(sources).with_suffix("").parts
            module = parts[:-1] if parts[-1] in ("mod", "lib", "main") else parts
            text = re.sub(r"//.*", "", file.read_text()).split("#[cfg(test)]\nmod tests {")[0]
            self.code[module] = self.code.get(module, "") + text

    def resolve(self, module: Module, path: list[str]) -> Module | None:
        """The module that defines what `path` means in `module`, or `None` if that is in another crate."""
        if path[0] not in ("crate", "super", "self") and (*module, path[0]) not in self.code:
            return None
        for name in path:
            if name in ("crate", "super", "self"):
                module = {"crate": (), "super": module[:-1], "self": module}[name]
            elif (*module, name) in self.code:
                module = (*module, name)
            else:
                imports = (path for _, tree in USE.findall(self.code[module]) for path in paths_in(tree))
                inner = (path for path in imports if path[-1] == name and path[0] not in ("crate", "super"))
                return next((self.resolve(module, path) for path in inner), module)
        return module

    def uses(self) -> Iterator[tuple[Module, Module]]:
        """Pairs of siblings, of which the first uses the second."""
        for module, code in self.code.items():
            paths = [path for is_export, tree in USE.findall(code) if not is_export for path in paths_in(tree)]
            paths += [path.split("::") for path in INLINE_PATH.findall(USE.sub("", code))]
            for used in filter(None, (self.resolve(module, path) for path in paths)):
                fork = next((at for at, (a, b) in enumerate(zip(module, used, strict=False)) if a != b), None)
                if fork is not None:
                    yield module[: fork + 1], used[: fork + 1]

    def circles(self) -> Iterator[tuple[Module, list[str]]]:
        """For each parent whose modules have a circle, the names along one."""
        graphs: dict[Module, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for user, used in self.uses():
            graphs[user[:-1]][user[-1]].append(used[-1])
        for parent, graph in graphs.items():
            try:
                graphlib.TopologicalSorter(graph).prepare()
            except graphlib.CycleError as error:
                yield parent, error.args[1][::-1]


def main() -> None:
    crates = [path.parent for depth in ("*", "*/*") for path in sorted(project.ROOT.glob(f"{depth}/Cargo.toml"))]
    found = [
        f"{crate.relative_to(project.ROOT).joinpath('src', *parent)}: {' uses '.join(names)}"
        for crate in crates
        if crate != MUTUALLY_RECURSIVE
        for parent, names in Crate(crate / "src").circles()
    ]
    sys.exit("\n".join(found) or 0)


if __name__ == "__main__":
    main()
