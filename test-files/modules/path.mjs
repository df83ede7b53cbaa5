// `node:path` on POSIX paths.
import path, { join } from "node:path";
for (const given of ["", ".", "..", "/", "//a", "a/", "/a/../..", "../a/./b//", "/a/b.tar.gz", ".hidden", "a/b.", "a//b"]) {
  console.log(JSON.stringify([path.normalize(given), path.dirname(given), path.basename(given), path.extname(given), path.parse(given)]));
}
console.log(join(), join("a", "", "../b/"), path.resolve("/a", "b", "/c", "../d/"), path.basename("/a/b.ts", ".ts"));
console.log(path.relative("/a/b/c", "/a/d"), path.relative("/a", "/a") === "", path.isAbsolute("a"), path.posix === path);
console.log(path.format({ root: "/", name: "a", ext: "ts" }), path.format({ dir: "d", base: "b" }), path.sep, path.delimiter);
try { join(1); } catch (error) { console.log(error.code, error.message); }
