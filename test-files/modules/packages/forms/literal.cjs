const one = 1;
module.exports = { one, two: one, "three-3": one, ...require("./assigned.cjs"), last: one.toFixed(), after: one };
