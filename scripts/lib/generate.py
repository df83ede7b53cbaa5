"""Writes small random programs that terminate, from the rules in grammar.txt.

Values are mostly of the type that a variable is meant for, so that the optimizer guesses, and now and then at an edge
or of another type, so that the guesses fail. Each line that a program prints starts with `#SEED`, and each of its
global names ends in the seed, so any number of programs can share a file.
"""

import random
import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

HOLE = re.compile(r"<([A-Za-z][\w.]*)( [^<>]*)?>|([@$][A-Za-z]\w*)")
CHOICE = re.compile(r"\{\{(.*?)\}\}(?!\})")
ANNOTATION = re.compile(r"<:([^<>]*)>")
# What a rule of a `!` scope must not have: a declaration, or a hole that leads to one.
IMPURE = re.compile(r"[@$][A-Za-z]|<[NOAV]>|<effect")
RARE = {"patched builtins": 0.004}
EXPRESSION_DEPTH = 2

PATCHING = """const patches = [];
function patch(holder, key, value) {
  patches[patches.length] = { holder, key, before: Object.getOwnPropertyDescriptor(holder, key) };
  Object.defineProperty(holder, key, { value, writable: true, configurable: true });
}
function unpatch() {
  for (; patches.length > 0; patches.length--) {
    const { holder, key, before } = patches[patches.length - 1];
    if (before) Object.defineProperty(holder, key, before);
    else delete holder[key];
  }
  Array.prototype.length = 0;
}
"""
CALLING = """function failed(label, error) {
  console.log(label, "throws", error instanceof Error ? error.name : error);
}
function attempt(label, main, inputs, q) {
  for (const p of inputs) {
    try { console.log(label, main(p, q)); } catch (error) { failed(label, error); }
  }
}
"""
# A run with an argument leaves out the last call of each program, so a profile of it is incomplete.
TRAINING = "const training = process.argv.length > 2;\n"


@dataclass
class Grammar:
    """The rules of each section by kind, each as often as its weight; the sections that each needs; declarations."""

    rules: dict[str, dict[str, list[str]]] = field(default_factory=dict)
    needs: dict[str, list[str]] = field(default_factory=dict)
    declarations: dict[str, str] = field(default_factory=dict)

    @staticmethod
    def read(path: Path) -> "Grammar":
        grammar, section = Grammar(), ""
        for entry in re.split(r"\n(?! )", re.sub(r"(?m)^#.*\n", "", path.read_text())):
            if entry.startswith("["):
                section, _, needed = entry.strip("[]").partition(": ")
                grammar.rules[section], grammar.needs[section] = defaultdict(list), [needed] if needed else []
            elif entry:
                head, text = entry.replace("\n  ", "\n").split(": ", 1)
                kind, _, weight = head.partition(" ")
                if kind == "show" or kind[0] in "@$":
                    grammar.declarations[head] = text
                else:
                    grammar.rules[section][kind] += [text] * int(weight or 1)
        return grammar


GRAMMAR = Grammar.read(Path(__file__).with_name("grammar.txt"))
COMMON = [section for section in GRAMMAR.rules if section != "core" and section not in RARE]
COMMON += ["arithmetic"] * 4 + ["arrays", "control", "closures"] * 2


@dataclass(frozen=True)
class Scope:
    variables: tuple[tuple[str, str], ...] = ()
    # `@` in the main function, `=` in another one, and `!` where nothing may be called.
    reach: str = "@"
    depth: int = EXPRESSION_DEPTH
    nesting: int = 1
    in_loop: bool = False
    # `yield` or `await`, where the function has it.
    suspend: str = ""

    def under(self, modifiers: str) -> "Scope":
        """The scope of a hole such as `<S loop +n:i>`."""
        scope = self
        for word in modifiers.split():
            if word == "loop":
                scope = replace(scope, in_loop=True)
            elif word in ("function", "generator"):
                scope = replace(scope, in_loop=False, suspend="yield" if word == "generator" else "")
            else:
                if word[0] in "=!":
                    scope = Scope(reach="!" if self.reach == "!" else word[0], depth=scope.depth, nesting=0)
                kind, _, names = word.lstrip("+=!").partition(":")
                added = tuple((kind, name) for name in names.split(",") if name)
                scope = replace(scope, variables=scope.variables + added)
        return scope


MAIN = Scope(variables=(("n", "p"), ("n", "q")))


class Program:
    def __init__(self, seed: int, scale: int = 1) -> None:
        self.random, self.seed, self.scale = random.Random(seed), seed, scale
        # Many programs are tame, as those keep the optimizer's guesses narrow.
        self.edges = self.random.choice([0, 0.1, 0.3])
        self.lies = self.random.choice([0, 0, 0.08])
        self.sections = self.random.sample(COMMON, self.random.choice([1, 2, 2, 3]) + scale // 2)
        self.sections += [section for section, chance in RARE.items() if self.random.random() < chance]
        self.sections += sorted({needed for section in self.sections for needed in GRAMMAR.needs[section]})
        self.declared: dict[str, str] = {}
        self.declaring: list[str] = []

    def expand(self, text: str, scope: Scope) -> str:
        def fill(hole: re.Match) -> str:
            return self.name(hole[3]) if hole[3] else self.derive(hole[1], scope.under(hole[2] or ""))

        return HOLE.sub(fill, text)

    def choose(self, text: str) -> str:
        return CHOICE.sub(lambda choice: self.random.choice(choice[1].split("~")), text)

    def name(self, name: str) -> str:
        """Declares `name` if this is its first use, after all that its declaration uses."""
        if name not in self.declared and name not in self.declaring:
            self.declaring.append(name)
            scope = replace(MAIN if name[0] == "@" else Scope(reach="="), depth=1, nesting=0)
            self.declared[name] = self.expand(self.choose(GRAMMAR.declarations[name]), scope)
            self.declaring.pop()
        return name[1:] if name[0] == "@" else f"{name[1:]}_{self.seed}"

    def derive(self, kind: str, scope: Scope) -> str:
        roll = self.random.random()
        if kind == "k":
            kind = "lie" if roll < self.lies else "edge" if roll < self.lies + self.edges else "small"
        elif kind == "m":
            # A number may be a string where values lie, and a sum of two would double in each iteration.
            return self.expand(self.choose("{{<k>~+<n>}}" if self.lies else "<n>"), scope)
        elif kind == "label":
            return f'"#{self.seed}"'
        elif kind == "jump":
            return self.expand(self.choose("{{break~continue}}" if scope.in_loop else "return <n>"), scope)
        elif kind == "S" and scope.suspend and roll < 0.3:
            return self.expand(self.choose("{{~<N> = }}" + scope.suspend + " <n>;"), scope)
        elif kind == "body":
            return self.expand(self.rule(kind, scope) + "\n<S>" * (self.scale - 1), scope)

        if kind == "S":
            is_leaf = scope.nesting <= 0 or self.random.random() < 0.6
            scope = replace(scope, depth=EXPRESSION_DEPTH, nesting=scope.nesting - 1)
        elif kind in ("n", "s", "a", "o", "t", "i"):
            is_leaf = scope.depth <= 0 or roll < (0.6 if kind in "aoi" else 0.25)
            names = [name for held, name in scope.variables if held == kind]
            if names and is_leaf and self.random.random() < (0.85 if scope.reach == "!" else 0.55):
                return self.random.choice(names)
            scope = replace(scope, depth=scope.depth - 1)
        else:
            is_leaf = kind in ("N", "O", "A", "V")
        return self.expand(self.rule(f"{kind}.leaf" if is_leaf else kind, scope), scope)

    def rule(self, kind: str, scope: Scope) -> str:
        """A rule that is allowed here, with its choices made. Those of the program's own sections are preferred."""
        special = [rule for section in self.sections for rule in GRAMMAR.rules[section].get(kind, ())]
        core = GRAMMAR.rules["core"].get(kind, [])
        while True:
            text = self.choose(
                self.random.choice(special if special and (not core or self.random.random() < 0.7) else core)
            )
            if self.is_allowed(text, scope):
                return text

    def is_allowed(self, text: str, scope: Scope) -> bool:
        if scope.reach == "!":
            return not IMPURE.search(text)
        names = re.findall(r"[@$][A-Za-z]\w*", text)
        return not any(name in self.declaring or (name[0] == "@" and scope.reach != "@") for name in names)

    def shown(self, sigil: str) -> str:
        """The statement that prints the local or the global variables."""
        texts = [GRAMMAR.declarations.get(f"show {name}") for name in self.declared if name[0] == sigil]
        values = [self.expand(self.choose(text), MAIN) for text in texts if text]
        return f'console.log("#{self.seed}", {", ".join(values)});' if values else ""

    def declarations(self, sigil: str) -> list[str]:
        return [text for name, text in self.declared.items() if name[0] == sigil]

    def write(self) -> str:
        """A main function and its calls. The loops in it and around it decide how it is optimised."""
        patches = "patched builtins" in self.sections
        suspend = self.random.choice([""] * 12 + ["yield", "yield" if patches else "await"])
        # LLVM is quick about a program with neither, which only --optimize-all optimises, so that one can be longer.
        has_loop, is_in_loop = self.random.choice([(True, False), (False, True), (False, False)] * 9 + [(True, True)])
        scope = replace(MAIN, suspend=suspend, nesting=1 + self.scale // 3)
        statements = "<loop>" if has_loop else "<S>\n<S.leaf>" if is_in_loop else "<S>\n<S>\n<S.leaf>"
        body = self.expand("\n".join([statements] + ["<S>"] * (self.scale - 1)), scope)
        label, main = f'"#{self.seed}"', f"main_{self.seed}"
        head = {"": "function", "yield": "function*", "await": "async function"}[suspend]
        result = self.expand("<n>", replace(scope, depth=1))

        def call(first: str, head: str = "") -> str:
            text = f"{main}({self.expand(first, MAIN)}, {self.expand('<input>', MAIN)})"
            if suspend == "await":
                return f"{head}{text}.then((x) => console.log({label}, x), (error) => failed({label}, error));"
            text = f"{head}console.log({label}, {'...' if suspend else ''}{text});"
            return f"try {{ {text} }} catch (error) {{ failed({label}, error); }}{' unpatch();' if patches else ''}"

        inputs = self.expand("[<input>, <k>, <k>, <k>, <k>]", MAIN)
        if is_in_loop and not suspend and not patches and self.random.random() < 0.6:
            # Flow loses track here, which leaves the optimizer with the annotations.
            calls = [f"attempt({label}, {main}, {inputs}, {self.expand('<k>', MAIN)});"]
        else:
            calls = [call("p", f"for (const p of {inputs}) ") if is_in_loop else call("<small>")]
        calls += [] if has_loop or is_in_loop else [call("<input>")]
        calls.append(f"if (!training) {{ {call('<input>')} }}")
        lines = [*self.declarations("$"), f"{head} {main}(p<:number>, q<:number>) {{", *self.declarations("@"), body]
        lines += [self.shown("@"), f"return {result};", "}", *calls, self.shown("$")]
        return "".join(f"{line}\n" for line in "\n".join(lines).split("\n") if line)


def source(programs: list[str], typed: bool, trained: bool = False) -> str:
    """One file of TypeScript or JavaScript with these programs."""
    text = "".join(programs)
    prelude = CALLING + (TRAINING if trained else "") + (PATCHING if "unpatch()" in text else "")
    text = text if trained else text.replace("if (!training) ", "")
    return prelude + ANNOTATION.sub(r": \1" if typed else "", text)
