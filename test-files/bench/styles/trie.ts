// Exercises recursive Records: a trie keyed by characters, searched with `for...of` over strings.
const scale = Number(process.argv[2] ?? 1);

type Trie = { count: number; next: Record<string, Trie | undefined> };
const leaf = (): Trie => ({ count: 0, next: {} });

let seed = 13;
const random = (bound: number) => (seed = (seed * 48271) % 2147483647) % bound;
const SYLLABLES = "ka ti ro mu sen la vo pri de nu".split(" ");
const words = Array.from({ length: 20_000 }, () => Array.from({ length: 2 + random(3) }, () => SYLLABLES[random(10)]).join(""));

function insert(root: Trie, word: string) {
  let node = root;
  for (const letter of word) node = node.next[letter] ??= leaf();
  node.count++;
}

function find(root: Trie, prefix: string) {
  let node: Trie | undefined = root;
  for (const letter of prefix) node = node?.next[letter];
  return node;
}

const size = (node: Trie): number => Object.values(node.next).reduce((total, child) => total + size(child!), node.count);

let found = 0;
for (let round = 0; round < 6 * scale; round++) {
  const root = leaf();
  words.forEach((word) => insert(root, word));
  for (const word of words) {
    const node = find(root, word.slice(0, 5 + (round % 3)));
    found += node ? size(node) : 0;
  }
}
console.log(`found ${found}`);
