Object.defineProperty(exports, "__esModule", { value: true });
exports.default = () => "default";
Object.assign(exports, { computed: "unseen by Node" });
