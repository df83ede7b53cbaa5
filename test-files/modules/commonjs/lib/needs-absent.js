module.exports = (() => require("absent-package"))();
