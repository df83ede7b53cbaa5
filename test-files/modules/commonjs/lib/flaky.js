if (!globalThis.hasFailed) throw (globalThis.hasFailed = new Error("the first time"));
module.exports = "the second time";
