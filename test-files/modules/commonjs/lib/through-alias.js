module.exports = "through an alias";
