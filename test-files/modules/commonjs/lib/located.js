module.exports = "located";
