// URL and URLSearchParams: components, the link between the two, printing and errors.
const attempt = (f) => { try { console.log(f()); } catch (e) { console.log(e.name, e.code, e.message); } };
const url = new URL("https://me:pw@bücher.example:8443/a/../b c?x=1&y=2#h");
console.log(url, [[[url, url.searchParams]]]);
const params = url.searchParams;
url.search = "?z=3&a=é&z=1";
params.sort(); params.append("k", "a b&c"); params.delete("z", "3");
console.log(url.href, params.size, params.has("z", "1"), params.get("none"), params.keys(), params.entries());
url.port = "nonsense"; url.protocol = "http"; url.pathname = "?"; url.href = url.href.replace("k=", "m=");
console.log(url.href, [...params], URL.parse("nope"), URL.parse("/p", "ws://h:80").href);
console.log(new URLSearchParams({ a: 1, b: [2, 3] }), new URLSearchParams(new Map([["c", "\ud800"]])), new URLSearchParams());
console.log(new URLSearchParams("first=" + "a".repeat(40) + "&second=" + "b".repeat(40)));
params.forEach((value, name) => console.log(name, value));
attempt(() => new URL());
attempt(() => { url.href = "x"; });
attempt(() => new URLSearchParams([[1]]));
attempt(() => params.append("one"));
attempt(() => URLSearchParams.prototype.get.call(1, "a"));
