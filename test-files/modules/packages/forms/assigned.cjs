const inner = { value: 3 };
exports.a = module.exports["b-b"] = 1;
if (!inner) exports.never = 2;
Object.defineProperty(exports, "__esModule", { value: true });
Object.defineProperty(exports, "viaGetter", { enumerable: true, get: function () { return inner.value; } });
Object.defineProperty(exports, "withEffects", { enumerable: true, get() { return inner.value++; } });
Object.assign(exports, { unseen: 4 });
