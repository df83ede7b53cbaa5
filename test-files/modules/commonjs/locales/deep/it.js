module.exports = "ciao";
