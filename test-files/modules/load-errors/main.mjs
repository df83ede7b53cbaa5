// An error in a file that only `import()` reaches is thrown when it is loaded.
for (const load of [() => import("./invalid.mjs"), () => import("./unlinked.mjs"), () => import("./absent.mjs")]) {
  await load().catch((error) => console.log(error.name, error.code));
}
