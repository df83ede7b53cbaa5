// A command-line tool: prints the headings of Markdown files, with the number of words under each.

import { readFileSync } from "node:fs";
import { Command, InvalidArgumentError } from "commander";
import { lexer } from "marked";

interface Section {
  title: string;
  depth: number;
  words: number;
}

/** The words under a heading that is deeper than `maxDepth` count towards the section around it. */
function outline(markdown: string, maxDepth: number): Section[] {
  const sections: Section[] = [];
  for (const token of lexer(markdown)) {
    const current = sections.at(-1);
    if (token.type === "heading" && token.depth <= maxDepth) {
      sections.push({ title: token.text, depth: token.depth, words: 0 });
    } else if (current && token.type !== "code") {
      current.words += token.raw.match(/\p{L}[\p{L}'-]*/gu)?.length ?? 0;
    }
  }
  return sections;
}

function parseDepth(text: string): number {
  if (!/^[1-6]$/.test(text)) throw new InvalidArgumentError("It must be from 1 to 6.");
  return Number(text);
}

function read(file: string): string {
  try {
    return readFileSync(file, "utf8");
  } catch (error) {
    return program.error(`error: ${(error as Error).message}`);
  }
}

const program = new Command("outline")
  .description("Print the headings of Markdown files, with the number of words under each")
  .argument("<files...>")
  .option("-d, --depth <level>", "the deepest heading to show", parseDepth, 3)
  .option("--json", "print one JSON object to a line");

const files = program.parse().args;
const { depth, json } = program.opts<{ depth: number; json?: boolean }>();
for (const file of files) {
  const sections = outline(read(file), depth);
  if (json) {
    console.log(JSON.stringify({ file, sections }));
  } else {
    console.log(file);
    for (const { title, depth, words } of sections) console.log(`${"  ".repeat(depth)}${title} (${words})`);
  }
}
