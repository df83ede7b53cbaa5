"""Draws the README's chart: the time and the memory of each engine, for each group of benchmarks."""

# The page's background is not known, so each colour has enough contrast with white and with near black.
TEXT = "#767676"
ENGINES = {"ingot": ("ingot", "#d9720b"), "node": ("Node", "#4a86c5"), "bun": ("Bun", "#959595")}
PANELS = {"seconds": ("Time", "{:.2f} s"), "megabytes": ("Peak memory", "{:.0f} MB")}

LABELS_WIDTH, PANEL_WIDTH, LONGEST_BAR = 165, 330, 210
TOP, BAR, LINE, GAP = 34, 11, 15, 14


def text(x: float, y: float, content: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}"{attributes and " " + attributes}>{content}</text>'


def draw(groups: dict[str, dict[str, dict[str, float]]], caption: str) -> str:
    """`groups` holds the figures by the label of a group, by engine, and by the keys of PANELS."""
    pitch = len(ENGINES) * LINE + GAP
    heading = 'font-size="14" font-weight="bold"'
    shapes = [text(0, TOP + row * pitch + LINE + BAR, label, 'font-size="14"') for row, label in enumerate(groups)]
    for column, (figure, (title, form)) in enumerate(PANELS.items()):
        left = LABELS_WIDTH + column * PANEL_WIDTH + 40
        largest = max(engines[engine][figure] for engines in groups.values() for engine in ENGINES)
        shapes.append(text(left, 18, f"{title} (less is better)", heading))
        for row, engines in enumerate(groups.values()):
            for line, (engine, (name, colour)) in enumerate(ENGINES.items()):
                top, amount = TOP + row * pitch + line * LINE, engines[engine][figure]
                length = LONGEST_BAR * amount / largest
                shapes += [
                    text(left - 6, top + BAR - 1, name, 'text-anchor="end"'),
                    f'<rect x="{left}" y="{top}" width="{length:.1f}" height="{BAR}" fill="{colour}"/>',
                    text(left + length + 6, top + BAR - 1, form.format(amount)),
                ]
    width, height = LABELS_WIDTH + len(PANELS) * PANEL_WIDTH, TOP + len(groups) * pitch + 18
    shapes.append(text(0, height - 6, caption))
    frame = f'viewBox="0 0 {width} {height}" width="{width}" font-family="sans-serif" font-size="12" fill="{TEXT}"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>', *shapes, "</svg>\n"])
