import { kindOf } from "ingot:types";

const typedArrayName = Object.getOwnPropertyDescriptor(
  Object.getPrototypeOf(Uint8Array.prototype),
  Symbol.toStringTag,
)!.get!;

const is =
  (...kinds: string[]) =>
  (value: unknown) =>
    kinds.includes(kindOf(value)!);
const isTyped = (name: string) => (value: unknown) => typedArrayName.call(value) === name;
/** The classes of `node:crypto` are known by their tags, so that this file needs none of them. */
const isTagged = (tag: string) => (value: unknown) =>
  kindOf(value) === "Object" && Object.prototype.toString.call(value) === `[object ${tag}]`;

export default {
  isArgumentsObject: is("Arguments"),
  isArrayBuffer: (value: unknown) => kindOf(value) === "ArrayBuffer" && !(value instanceof SharedArrayBuffer),
  isAsyncFunction: is("AsyncFunction", "AsyncGeneratorFunction"),
  isBigIntObject: is("BigInt"),
  isBooleanObject: is("Boolean"),
  isDate: is("Date"),
  isExternal: is(),
  isGeneratorFunction: is("GeneratorFunction", "AsyncGeneratorFunction"),
  isGeneratorObject: is("Generator", "AsyncGenerator"),
  isMap: is("Map"),
  isMapIterator: is("Map Iterator"),
  isModuleNamespaceObject: is("Module"),
  isNativeError: is("Error"),
  isNumberObject: is("Number"),
  isPromise: is("Promise"),
  isProxy: is("Proxy"),
  isRegExp: is("RegExp"),
  isSet: is("Set"),
  isSetIterator: is("Set Iterator"),
  isSharedArrayBuffer: (value: unknown) => kindOf(value) === "ArrayBuffer" && value instanceof SharedArrayBuffer,
  isStringObject: is("String"),
  isSymbolObject: is("Symbol"),
  isWeakMap: is("WeakMap"),
  isWeakSet: is("WeakSet"),
  isAnyArrayBuffer: is("ArrayBuffer"),
  isBoxedPrimitive: is("Number", "String", "Boolean", "BigInt", "Symbol"),
  isArrayBufferView: ArrayBuffer.isView,
  isDataView: is("DataView"),
  isTypedArray: (value: unknown) => typedArrayName.call(value) !== undefined,
  isUint8Array: isTyped("Uint8Array"),
  isUint8ClampedArray: isTyped("Uint8ClampedArray"),
  isUint16Array: isTyped("Uint16Array"),
  isUint32Array: isTyped("Uint32Array"),
  isInt8Array: isTyped("Int8Array"),
  isInt16Array: isTyped("Int16Array"),
  isInt32Array: isTyped("Int32Array"),
  isFloat16Array: isTyped("Float16Array"),
  isFloat32Array: isTyped("Float32Array"),
  isFloat64Array: isTyped("Float64Array"),
  isBigInt64Array: isTyped("BigInt64Array"),
  isBigUint64Array: isTyped("BigUint64Array"),
  isKeyObject: isTagged("KeyObject"),
  isCryptoKey: isTagged("CryptoKey"),
};
