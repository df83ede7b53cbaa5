import fs from "node:fs";
import path from "node:path";

const here = import.meta.dirname;
const templates = path.join(here, "templates");
const greeting = `${templates}/greeting.txt`;
function attempt(action) {
  try {
    return action();
  } catch (error) {
    return `${error.code} ${error.syscall}`;
  }
}

console.log(JSON.parse(fs.readFileSync(new URL("package.json", import.meta.url), "utf8")).version);
console.log(fs.readFileSync(path.join(templates, "partials", "..", "partials/raw.bin")), fs.existsSync(import.meta.filename));
console.log(fs.readdirSync(templates, { recursive: true }), fs.readdirSync(templates, { withFileTypes: true }).map((it) => it.isFile()));
const [file, folder] = [fs.statSync(greeting), fs.lstatSync(templates)];
console.log(file.size, file.isFile(), folder.isDirectory(), file.ino !== folder.ino, file.mtimeMs > 0);
console.log(fs.realpathSync(`${templates}/./`) === templates, fs.realpathSync(process.argv[1]) === import.meta.filename);
console.log(fs.existsSync(`${here}/absent`), fs.statSync(`${here}/absent`, { throwIfNoEntry: false }));
for (const action of [fs.readFileSync, fs.readdirSync, fs.statSync, fs.readlinkSync, fs.accessSync]) {
  console.log([`${here}/absent`, `${greeting}/below`].map((it) => attempt(() => action(it))));
}
console.log(attempt(() => fs.readdirSync(greeting)), attempt(() => fs.readlinkSync(greeting)));

console.log(await fs.promises.readFile(greeting, "utf8"), await fs.createReadStream(greeting, { start: 7, encoding: "utf8" }).toArray());
fs.cpSync(templates, "copied", { recursive: true });
console.log(fs.readFileSync("copied/partials/raw.bin"));

const commands = path.join(here, "commands");
for (const name of fs.readdirSync(commands)) console.log((await import(path.join(commands, name))).default);
