"""Writes random programs that terminate, and that print every result so that a wrong one shows.

A program is a list of independent cases. Values are mostly of the type that a variable is meant for, so that the
optimizer guesses, and now and then at an edge or of another type, so that the guesses fail.
"""

import random
from collections.abc import Callable
from dataclasses import dataclass, field, replace

PREAMBLE = """export {};
function show(v: any, depth: number = 0): string {
  if (typeof v === "function") return "fn";
  if (typeof v !== "object" || v === null)
    return Object.is(v, -0) ? "-0" : typeof v === "string" ? `'${v.slice(0, 40)}'` : String(v);
  if (depth > 2) return "...";
  const keys = Object.keys(v).slice(0, 12);
  return `{${Array.isArray(v) ? v.length + "|" : ""}${keys.map((key) => key + ":" + show(v[key], depth + 1)).join()}}`;
}
function report(name: string, run: () => unknown) {
  try { console.log(name, show(run())); }
  catch (e: any) { console.log(name, "throws", e instanceof Error ? e.name : show(e)); }
}
"""

SMALL = ["0", "1", "2", "3", "-1", "-2", "5", "7", "255", "1000"]
EDGES = ["-0", "0.5", "-1.5", "NaN", "Infinity", "2147483647", "-2147483648", "4294967295", "94906267"]
EDGES += ["4503599627370497", "9007199254740991", "-9007199254740992", "1e21"]
LIES = ["undefined", "null", "true", '"7"', '"x"', "({ valueOf() { return 3; } })", "[2]"]
TEXTS = ['""', '"a"', '"abc"', '"7"', '"añ語"', '"kind"', '"x"']
ARITHMETIC = ["+", "+", "-", "-", "*", "*", "%", "/", "&", "|", "^", "<<", ">>", ">>>"]
COMPARISONS = ["<", "<=", ">", ">=", "===", "!==", "==", "!="]
MATH = ["floor", "ceil", "round", "trunc", "abs", "sqrt", "fround", "clz32", "sign"]
TYPED = ["Int8", "Uint8", "Uint8Clamped", "Int16", "Int32", "Uint32", "Float32", "Float64"]
KINDS = ["number", "number", "number", "text", "array", "object"]


@dataclass
class Scope:
    variables: dict[str, list[str]] = field(default_factory=lambda: {kind: [] for kind in KINDS})
    counters: list[str] = field(default_factory=list)
    functions: list[str] = field(default_factory=list)
    in_loop: bool = False
    in_generator: bool = False

    def inner(self, **changes: object) -> "Scope":
        variables = {kind: list(names) for kind, names in self.variables.items()}
        copy = replace(self, variables=variables, counters=list(self.counters), functions=list(self.functions))
        return replace(copy, **changes)


class Case:
    """One case. Its top-level names end in its number."""

    def __init__(self, seed: int) -> None:
        self.random, self.seed, self.names = random.Random(seed), seed, 0
        # Most cases are tame, as those keep the optimizer's guesses narrow.
        self.edges = self.random.choice([0, 0.03, 0.2])
        self.lies = self.random.choice([0, 0, 0, 0.03])
        self.base, self.derived = f"Base_{seed}", f"Derived_{seed}"

    def name(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}_{self.seed}"

    def pick(self, *choices: Callable[[], str]) -> str:
        return self.random.choice(choices)()

    def any_of(self, *choices: str) -> str:
        return self.random.choice(choices)

    def literal(self) -> str:
        roll = self.random.random()
        return f"({self.random.choice(LIES if roll < self.lies else EDGES if roll < self.edges else SMALL)})"

    def value(self, kind: str, scope: Scope, depth: int) -> str:
        names = scope.variables[kind] + (scope.counters if kind == "number" else [])
        if names and (depth <= 0 or self.random.random() < 0.35):
            return self.random.choice(names)
        return getattr(self, kind)(scope, depth - 1)

    def index(self, scope: Scope, depth: int) -> str:
        number = self.value("number", scope, depth)
        return self.any_of("0", "1", f"{number} & 1", f"{number} & 3", f"({number} | 0) % 3", *scope.counters)

    def number(self, scope: Scope, depth: int) -> str:
        if depth < 0:
            return self.literal()
        n, text = (lambda: self.value("number", scope, depth)), (lambda: self.value("text", scope, depth))
        array, held = (lambda: self.value("array", scope, depth)), (lambda: self.value("object", scope, depth))
        return self.pick(
            self.literal,
            *[lambda: f"({n()} {self.random.choice(ARITHMETIC)} {self.any_of(n(), self.literal())})"] * 6,
            lambda: f"({self.any_of('-', '~', '+')}{n()})",
            lambda: f"Math.{self.random.choice(MATH)}({n()})",
            lambda: f"Math.{self.any_of('min', 'max', 'imul')}({n()}, {n()})",
            lambda: f"({self.test(scope, depth)} ? {n()} : {n()})",
            lambda: f"({n()} {self.any_of('||', '&&', '??')} {n()})",
            lambda: f"{array()}[{self.index(scope, depth)}]",
            lambda: f"({array()}[{self.index(scope, depth)}] ?? {n()})",
            lambda: f"{self.any_of(array(), text())}.length",
            lambda: f"{text()}.charCodeAt({self.index(scope, depth)})",
            *[lambda: f"{held()}.{self.any_of('x', 'y')}"] * 2,
            lambda: f"({held()}.{self.any_of('extra', 'sum')} ?? {n()})",
            lambda: f"({held()}.scaled?.({n()}) ?? 0)",
            lambda: f"{self.random.choice(scope.functions)}({n()}, {held()})" if scope.functions else n(),
            lambda: f"{array()}.reduce({self.callback(scope, depth)}, {n()})",
            lambda: f"(+({self.test(scope, depth)}))",
        )

    def callback(self, scope: Scope, depth: int) -> str:
        inner, a, b = scope.inner(in_generator=False), self.name("a"), self.name("b")
        inner.variables["number"] += [a, b]
        return f"({a}, {b}) => {self.number(inner, depth)}"

    def text(self, scope: Scope, depth: int) -> str:
        if depth < 0:
            return self.random.choice(TEXTS)
        n, text = (lambda: self.value("number", scope, depth)), (lambda: self.value("text", scope, depth))
        return self.pick(
            lambda: self.random.choice(TEXTS),
            lambda: f"({text()} + {self.any_of(n(), text())}).slice(-9)",
            lambda: f"`${{{n()}}}`",
            lambda: f"{text()}.charAt({self.index(scope, depth)})",
            lambda: f'({text()}[{self.index(scope, depth)}] ?? "?")',
            lambda: f"(typeof {n()})",
            lambda: f'({self.value("object", scope, depth)}.kind ?? "none")',
        )

    def array(self, scope: Scope, depth: int) -> str:
        def items() -> str:
            return ", ".join(self.value("number", scope, depth) for _ in range(self.random.randint(2, 4)))

        if depth < 0:
            return f"[{self.literal()}, {self.literal()}, {self.literal()}, {self.literal()}]"
        array = self.value("array", scope, depth)
        return self.pick(
            *[lambda: f"[{items()}]"] * 4,
            lambda: f"new Array(4).fill({self.value('number', scope, depth)})",
            lambda: self.any_of("new Array(3)", "[1, , 3]", "[]"),
            lambda: f"[...{array}.slice(0, 3), {items()}]",
            lambda: f"{array}.{self.any_of('map', 'filter')}({self.callback(scope, depth)})",
            lambda: f"Array.from({{ length: 3 }}, (_, i) => i * {self.value('number', scope, depth)})",
            lambda: f"new {self.random.choice(TYPED)}Array([{items()}])" if self.seed % 4 == 0 else array,
        )

    def object(self, scope: Scope, depth: int) -> str:
        x, y = (self.literal() if depth < 0 else self.value("number", scope, depth) for _ in range(2))
        return self.pick(
            *[lambda: f"({{ x: {x}, y: {y} }})"] * 2,
            lambda: f'({{ kind: "{self.any_of("a", "b")}", y: {y}, x: {x} }})',
            *[lambda: f"new {self.any_of(self.base, self.derived)}({x}, {y})"] * 2,
            lambda: f"({{ ...{self.value('object', scope, depth)}, y: {y} }})" if depth >= 0 else "({ x: 1, y: 2 })",
        )

    def test(self, scope: Scope, depth: int) -> str:
        def compare(kind: str) -> str:
            left, right = self.value(kind, scope, depth), self.value(kind, scope, depth)
            return f"{left} {self.random.choice(COMPARISONS[4:6] if kind == 'object' else COMPARISONS)} {right}"

        held = self.value("object", scope, depth)
        return self.pick(
            *[lambda: compare("number")] * 4,
            lambda: compare("text"),
            lambda: compare("object"),
            lambda: self.value("number", scope, depth),
            lambda: f"!{self.value(self.any_of('number', 'text'), scope, depth)}",
            lambda: f'{held}.kind === "a"',
            lambda: f"{held} instanceof {self.any_of(self.base, self.derived)}",
            lambda: f'"{self.any_of("extra", "kind")}" in {held}',
            lambda: f'typeof {self.value("number", scope, depth)} === "number"',
        )

    def declare(self, scope: Scope) -> str:
        kind, name = self.random.choice(KINDS), self.name("v")
        text = f"let {name}{': number' if kind == 'number' else ''} = {self.value(kind, scope, 2)};"
        scope.variables[kind].append(name)
        return text

    def assign(self, scope: Scope) -> str:
        n, held, array = (self.value(kind, scope, 2) for kind in ("number", "object", "array"))
        kind = self.random.choice([kind for kind in KINDS if scope.variables[kind]])
        numbers = scope.variables["number"]
        operator = self.any_of("", "", self.random.choice(ARITHMETIC))
        return self.pick(
            *[lambda: f"{self.random.choice(scope.variables[kind])} = {self.value(kind, scope, 3)};"] * 3,
            *[lambda: f"{self.random.choice(numbers)} {operator}= {n};"] * 2,
            lambda: f"{self.random.choice(numbers)}{self.any_of('++', '--')};",
            *[lambda: f"{held}.{self.any_of('x', 'y', 'y', 'extra')} {operator}= {n};"] * 2,
            *[lambda: f"{array}[{self.index(scope, 1)}] {operator}= {n};"] * 2,
            lambda: f"[{self.random.choice(numbers)}, {self.random.choice(numbers)} = {n}] = {array};",
            lambda: f"({{ x: {self.random.choice(numbers)}, extra: {self.random.choice(numbers)} = 1 }} = {held});",
            lambda: f"{{ const a: any = {array}; if (a.push && a.length < 6) a.push({n}); else a.pop?.(); }}",
            lambda: self.disturb(scope, held, array) if self.random.random() < 0.25 else ";",
        )

    def disturb(self, scope: Scope, held: str, array: str) -> str:
        """Something that ends what optimised code takes for granted."""
        change = self.any_of(
            f"delete {held}.y",
            f"Object.defineProperty({held}, 'x', {{ get: () => 9, set() {{}}, configurable: true }})",
            f"Object.setPrototypeOf({held}, {{ extra: 4 }})",
            f"{held}.kind = 'b'",
            f"Reflect.set({held}, 'x', {self.random.choice(LIES + EDGES)})",
            f"Reflect.set({array}, 1, {self.random.choice(LIES + EDGES)})",
            f"Reflect.set({array}, 'length', {self.any_of('1', '5')})",
            f"{self.base}.prototype.scaled = function (by: number) {{ return by - this.y; }}",
        )
        return f"if ({self.test(scope, 1)}) {change};"

    def loop(self, scope: Scope, depth: int) -> str:
        inner, name = scope.inner(in_loop=True), self.name("i")
        if self.random.random() < 0.25:
            inner.variables["number"].append(name)
            head = f"let {name} of {self.value('array', scope, 1)}.slice(0, 4)"
        else:
            inner.counters.append(name)
            head = self.any_of(
                f"let {name} = 0; {name} < {self.any_of('2', '3', '4', '2.5')}; {name}++",
                f"let {name} = 3; {name} >= {self.any_of('0', '-1')}; {name}--",
            )
        return f"for ({head}) {self.block(inner, depth - 1)}"

    def closure(self, scope: Scope, depth: int, generator: bool = False) -> str:
        inner = scope.inner(in_loop=False, in_generator=generator)
        name, n, held = self.name("f"), self.name("n"), self.name("o")
        inner.variables["number"].append(n)
        inner.variables["object"].append(held)
        # Calling only the latest function bounds the work.
        inner.functions = inner.functions[-1:]
        body = "\n".join(self.statement(inner, depth - 1) for _ in range(self.random.randint(0, 3)))
        body, head = f"{{\n{body}\nreturn {self.value('number', inner, 3)};\n}}", f"({n}: number, {held}: any)"
        scope.functions.append(name)
        if generator:
            total = f"{{ let t = 0; for (const y of {name}g({n}, {held})) t += y; return t; }}"
            return f"function* {name}g{head} {body}\nconst {name} = {head} => {total};"
        return self.any_of(f"const {name} = {head}: number => {body};", f"function {name}{head}: number {body}")

    def block(self, scope: Scope, depth: int) -> str:
        inner = scope.inner()
        return "{\n" + "\n".join(self.statement(inner, depth) for _ in range(self.random.randint(1, 3))) + "\n}"

    def statement(self, scope: Scope, depth: int) -> str:
        simple = [lambda: self.declare(scope), *[lambda: self.assign(scope)] * 3]
        if scope.in_generator:
            simple += [lambda: f"yield {self.value('number', scope, 2)};"] * 2
        if depth <= 0:
            return self.pick(*simple)
        jump = self.any_of("break", "continue") if scope.in_loop else f"return {self.value('number', scope, 1)}"
        body = lambda: self.block(scope, depth - 1)  # noqa: E731
        throw = f"if ({self.test(scope, 1)}) throw 1;"
        return self.pick(
            *simple,
            *[lambda: self.loop(scope, depth)] * 2,
            lambda: f"if ({self.test(scope, 2)}) {body()} else {body()}",
            lambda: f"if ({self.test(scope, 2)}) {jump};",
            lambda: f"try {{ {body()} {throw} {body()} }} {self.any_of('catch', 'catch {} finally')} {body()}",
            lambda: f"switch ({self.index(scope, 1)}) {{ case 0: {body()} case 1: {body()} break; default: {body()} }}",
            lambda: self.closure(scope, depth, self.random.random() < 0.2),
        )

    def classes(self) -> str:
        inside = Scope()
        inside.variables["number"] += ["x", "y"]
        early = self.any_of("", "", "", "this.scaled(1);", "if (x > y) this.extra = x;")
        arithmetic = lambda: f"(x {self.random.choice(ARITHMETIC)} {self.any_of('y', self.literal())})"  # noqa: E731
        return f"""class {self.base} {{
{self.any_of("x: number; y: number;", "", "y = 0;")}
constructor(x: number, y: number) {{ this.x = x; {early} this.y = {arithmetic()}; }}
get sum() {{ return this.x + this.y; }}
scaled(by: number) {{ return this.x * by; }}
}}
class {self.derived} extends {self.base} {{
#z = {self.literal()};
{self.any_of("", f"constructor(x: number, y: number) {{ super(y, x); this.#z = {arithmetic()}; }}")}
scaled(by: number) {{ return super.scaled(by) + (#z in this ? this.#z++ : 0); }}
}}"""

    def write(self) -> str:
        scope, shared, main = Scope(), self.name("g"), self.name("main")
        scope.variables["number"].append(shared)
        parts = [self.classes(), f"let {shared} = {self.literal()};", self.declare(scope)]
        parts += [self.closure(scope, 2) for _ in range(self.random.randint(0, 2))]
        inner = scope.inner()
        inner.variables["number"] += ["p", "q"]
        body = [self.declare(inner) for _ in range(3)] + [self.statement(inner, 3) for _ in range(4)]
        results = ", ".join(name for names in inner.variables.values() for name in names if self.random.random() < 0.8)
        parts.append(f"function {main}(p: number, q: number) {{\n" + "\n".join(body) + f"\nreturn [{results}];\n}}")
        inputs = ", ".join(f"[{self.literal()}, {self.literal()}]" for _ in range(4))
        parts.append(f'for (const [p, q] of [{inputs}]) report("{self.seed}", () => {main}(p, q));')
        return "\n".join(parts)


def program(seeds: range) -> str:
    return PREAMBLE + "\n".join(Case(seed).write() for seed in seeds) + "\n"
