const __exportStar = (from, to) => Object.assign(to, from);
exports.own = 1;
__exportStar(require("./literal.cjs"), exports);
