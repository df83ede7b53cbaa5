module.exports = Object.assign(() => "plain", { member: "member" });
