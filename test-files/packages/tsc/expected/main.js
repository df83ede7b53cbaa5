"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.names = exports.area = void 0;
const shapes_1 = require("./shapes");
const absent_1 = require("./absent");
const area = (shape) => (shape.kind === shapes_1.Kind.Circle ? Math.PI * shape.radius ** 2 : shape.radius);
exports.area = area;
exports.names = new shapes_1.Registry().add("é", Promise.resolve({ kind: shapes_1.Kind.Square, side: 2 }));
document.title = "abc".replaceAll("b", absent_1.absent);
