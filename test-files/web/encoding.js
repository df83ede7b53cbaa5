// TextEncoder, TextDecoder, atob and btoa.
const attempt = (f) => { try { console.log(f()); } catch (e) { console.log(e.name, e.code, e.message); } };
const room = new Uint8Array(5);
console.log(new TextEncoder(), new TextDecoder("latin1"), new TextEncoder().encodeInto("a€🎉", room), room);
const marked = Uint8Array.of(0xef, 0xbb, 0xbf, 65, 0xff);
console.log([new TextDecoder().decode(marked.buffer), new TextDecoder("utf8", { ignoreBOM: true }).decode(marked).length]);
console.log(new TextDecoder("utf-16le").decode(new DataView(Uint16Array.of(104, 105).buffer)), atob(" aG k "), btoa(null));
attempt(() => new TextDecoder("x"));
attempt(() => new TextDecoder("utf8", { fatal: true }).decode(marked));
for (const text of ["a", "*", "aGk=="]) attempt(() => atob(text));
attempt(() => btoa("€"));
