"use strict";
var __classPrivateFieldGet = (this && this.__classPrivateFieldGet) || function (receiver, state, kind, f) {
    if (kind === "a" && !f) throw new TypeError("Private accessor was defined without a getter");
    if (typeof state === "function" ? receiver !== state || !f : !state.has(receiver)) throw new TypeError("Cannot read private member from an object whose class did not declare it");
    return kind === "m" ? f : kind === "a" ? f.call(receiver) : f ? f.value : state.get(receiver);
};
var _Registry_items;
Object.defineProperty(exports, "__esModule", { value: true });
exports.Registry = exports.Kind = void 0;
var Kind;
(function (Kind) {
    Kind[Kind["Circle"] = 0] = "Circle";
    Kind[Kind["Square"] = 1] = "Square";
})(Kind || (exports.Kind = Kind = {}));
class Registry {
    constructor() {
        _Registry_items.set(this, new Map());
    }
    async add(name, item) {
        __classPrivateFieldGet(this, _Registry_items, "f").set(name, await item);
        return [...__classPrivateFieldGet(this, _Registry_items, "f").keys()];
    }
}
exports.Registry = Registry;
_Registry_items = new WeakMap();
