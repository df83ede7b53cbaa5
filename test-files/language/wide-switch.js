// A switch over very many numbers is bisected. It still takes the first equal case, and converts nothing.

const cases = Array.from({ length: 700 }, (_, index) => `case ${((index * 37) % 601) - 100}: seen.push(${index}); ${index % 7 ? "break;" : ""}`);
cases.splice(300, 0, "default: seen.push('default');", "case 0.5: seen.push('half'); break;");
const run = new Function("subject", `const seen = []; switch (subject) { case -0: seen.push("zero"); break; ${cases.join("\n")} } return seen;`);

let hash = 0;
for (let subject = -110; subject < 510; subject++) for (const code of Buffer.from(run(subject).join())) hash = (hash * 31 + code) | 0;
console.log(hash);
const loud = { valueOf: () => console.log("converted") };
for (const subject of [0, -0, 0.5, 1.5, NaN, -Infinity, "3", 3n, null, undefined, true, loud, Symbol.iterator]) console.log(run(subject));
