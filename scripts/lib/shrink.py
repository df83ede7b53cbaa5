"""Makes a failing input smaller for as long as it still fails."""

from collections.abc import Callable, Iterator


def items(whole: list[str], fails: Callable[[list[str]], bool]) -> list[str]:
    """Drops runs of items, from half of them down to one."""
    size = len(whole) // 2
    while size > 0:
        start = 0
        while start < len(whole):
            rest = whole[:start] + whole[start + size :]
            if rest and fails(rest):
                whole = rest
            else:
                start += size
        size //= 2
    return whole


def text(source: str, fails: Callable[[str], bool]) -> str:
    """Works from the end, so that a use goes before its declaration."""
    position = len(source)
    while position > 0:
        position = min(position, len(source)) - 1
        source = next((smaller for smaller in edits_at(source, position) if fails(smaller)), source)
    return source


def edits_at(source: str, start: int) -> Iterator[str]:
    """Without the line that starts here and the block that it opens, or with 1 for what these parentheses hold."""
    if start == 0 or source[start - 1] == "\n":
        end = balanced_end(source, start, "\n")
        if end is not None:
            yield source[:start] + source[end:]
    elif source[start] == "(" and source[start - 1] in " ([":
        end = balanced_end(source, start, ")")
        if end is not None and end - start > len("(-1)") and ";" not in source[start:end]:
            yield source[:start] + "(1)" + source[end:]


def balanced_end(source: str, start: int, last: str) -> int | None:
    """The place after the first `last` at which no bracket is open."""
    depth = 0
    for position in range(start, len(source)):
        depth += (source[position] in "([{") - (source[position] in ")]}")
        if depth < 0:
            return None
        if depth == 0 and source[position] == last:
            return position + 1
    return None
