//! The builtins that evidence understands. Any other returns anything, and its arguments escape.

use ingot_abi::shape::ScalarKind;

use super::types::{Kinds, Type};

/// An index into [`NATIVES`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NativeId(pub u16, pub u16);

/// What a builtin is a property of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Owner {
    Global,
    /// The global of this name.
    Namespace(&'static str),
    // The prototypes.
    Array,
    TypedArray,
    Buffer,
    DataView,
    String,
    Number,
    Map,
    Set,
    Function,
    Object,
}

/// What calling a builtin does, as far as flow cares.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Model {
    /// Only has members.
    Namespace,
    /// Is a number, not a function.
    Constant(f64),
    /// Keeps and changes none of its arguments.
    Returns(Type),
    /// As `Returns`, but calls any function among the arguments with anything.
    Calls(Type),
    /// Converts to a number, which may well be whole.
    Parses,
    /// Rounds; if the flag is set, a negative fraction can become `-0`.
    Rounds(bool),
    /// Returns one of its numeric arguments, or its absolute value.
    Picks,
    CodeUnit,
    /// Reads or writes a number among bytes.
    Binary,
    /// Returns a new array of strings.
    Strings,
    /// Adds its arguments to the receiver, and returns the length.
    Push,
    /// Returns an element that may be absent.
    Take,
    /// Adds its first argument to the receiver, and returns the receiver.
    Fill,
    /// Returns the receiver, having compared its elements with any callback.
    Reorder,
    /// Returns a new array of the receiver's elements, having compared them with any callback.
    Copy,
    /// As `Copy`, but adds the arguments after the first two to the receiver.
    Splice,
    /// Returns a new array of the elements of the receiver and of the arguments.
    Concat,
    Flatten,
    /// Calls back with each element: has a version in the prelude, or else this result.
    Visits(Type),
    Keys,
    Values,
    Entries,
    MapGet,
    MapSet,
    /// `Object.values` and `Object.entries`.
    OwnValues {
        pairs: bool,
    },
    /// Returns its first argument, whose shape it may change.
    Reshapes,
    Assign,
    Create,
    Call,
    NewArray,
    ArrayFrom,
    NewTypedArray(ScalarKind),
    /// Returns a `Buffer`, which counts as a `Uint8Array`.
    Bytes,
    NewMap,
    NewSet,
}

pub struct Group {
    pub owner: Owner,
    pub names: &'static [&'static str],
    pub model: Model,
}

impl NativeId {
    fn group(self) -> &'static Group {
        &NATIVES[usize::from(self.0)]
    }

    pub fn owner(self) -> Owner {
        self.group().owner
    }

    pub fn name(self) -> &'static str {
        self.group().names[usize::from(self.1)]
    }

    pub fn model(self) -> Model {
        self.group().model
    }

    pub fn all() -> impl Iterator<Item = Self> {
        NATIVES
            .iter()
            .zip(0..)
            .flat_map(|(group, index)| (0..group.names.len() as u16).map(move |name| Self(index, name)))
    }
}

/// What a typed array's elements are.
pub fn scalar_type(kind: ScalarKind) -> Type {
    let bits = kind.size() as u8 * 8;
    match kind {
        ScalarKind::Uint8 | ScalarKind::Uint8Clamped | ScalarKind::Uint16 | ScalarKind::Uint32 => Type::natural(bits),
        // Such arrays mostly hold indexes and counts, whose products are far from the limit.
        ScalarKind::Int8 | ScalarKind::Int16 | ScalarKind::Int32 => Type::natural(bits).with(Kinds::NEGATIVE),
        ScalarKind::Float16 | ScalarKind::Float32 | ScalarKind::Float64 => Type::FLOAT,
        ScalarKind::BigInt64 | ScalarKind::BigUint64 => Type::of(Kinds::BIGINT),
    }
}

/// The properties of `Object.prototype`, which a missing property is never one of.
pub const INHERITED_BY_ALL: &[&str] = &[
    "constructor",
    "hasOwnProperty",
    "isPrototypeOf",
    "propertyIsEnumerable",
    "toLocaleString",
    "toString",
    "valueOf",
    "__proto__",
    "__defineGetter__",
    "__defineSetter__",
    "__lookupGetter__",
    "__lookupSetter__",
];

macro_rules! natives {
    ($($owner:expr => { $($($name:literal)+ : $model:expr),* $(,)? })*) => {
        &[$($(Group { owner: $owner, names: &[$($name),+], model: $model }),*),*]
    };
}

const STRING: Model = Model::Returns(Type::STRING);
const BOOLEAN: Model = Model::Returns(Type::BOOLEAN);
const POSITION: Model = Model::Returns(Type::POSITION);
const NOTHING: Model = Model::Returns(Type::UNDEFINED);
const NON_NEGATIVE: Model = Model::Returns(Type::COUNT.with(Kinds::FRACTION));

static NATIVES: &[Group] = natives! {
    Owner::Global => {
        "Math" "Object" "JSON" "console" "Date" "performance" "Buffer": Model::Namespace,
        "String": STRING,
        "Boolean" "isNaN" "isFinite": BOOLEAN,
        "Number" "parseFloat" "parseInt": Model::Parses,
        "BigInt": Model::Returns(Type::of(Kinds::BIGINT)),
        "Array": Model::NewArray,
        "Map": Model::NewMap,
        "Set": Model::NewSet,
        "Int8Array": Model::NewTypedArray(ScalarKind::Int8),
        "Uint8Array": Model::NewTypedArray(ScalarKind::Uint8),
        "Uint8ClampedArray": Model::NewTypedArray(ScalarKind::Uint8Clamped),
        "Int16Array": Model::NewTypedArray(ScalarKind::Int16),
        "Uint16Array": Model::NewTypedArray(ScalarKind::Uint16),
        "Int32Array": Model::NewTypedArray(ScalarKind::Int32),
        "Uint32Array": Model::NewTypedArray(ScalarKind::Uint32),
        "Float32Array": Model::NewTypedArray(ScalarKind::Float32),
        "Float64Array": Model::NewTypedArray(ScalarKind::Float64),
    }
    Owner::Namespace("Math") => {
        "PI": Model::Constant(std::f64::consts::PI),
        "E": Model::Constant(std::f64::consts::E),
        "LN2": Model::Constant(std::f64::consts::LN_2),
        "SQRT2": Model::Constant(std::f64::consts::SQRT_2),
        "floor": Model::Rounds(false),
        "ceil" "round" "trunc" "sign": Model::Rounds(true),
        "min" "max" "abs": Model::Picks,
        "imul": Model::Returns(Type::INT32),
        "clz32": Model::Returns(Type::natural(6)),
        "random": Model::Returns(Type::natural(0).with(Kinds::FRACTION)),
        "sqrt" "exp" "hypot": NON_NEGATIVE,
        "sin" "cos" "tan" "asin" "acos" "atan" "atan2" "sinh" "cosh" "tanh" "log" "log2" "log10" "log1p" "expm1"
            "cbrt" "pow" "fround": Model::Returns(Type::FLOAT),
    }
    Owner::Namespace("Number") => {
        "MAX_SAFE_INTEGER": Model::Constant(9007199254740991.0),
        "MIN_SAFE_INTEGER": Model::Constant(-9007199254740991.0),
        "MAX_VALUE": Model::Constant(f64::MAX),
        "EPSILON": Model::Constant(f64::EPSILON),
        "POSITIVE_INFINITY": Model::Constant(f64::INFINITY),
        "NEGATIVE_INFINITY": Model::Constant(f64::NEG_INFINITY),
        "isInteger" "isSafeInteger" "isNaN" "isFinite": BOOLEAN,
        "parseFloat" "parseInt": Model::Parses,
    }
    Owner::Namespace("String") => { "fromCharCode" "fromCodePoint": STRING }
    Owner::Namespace("Buffer") => { "alloc" "allocUnsafe" "allocUnsafeSlow" "concat" "from": Model::Bytes }
    Owner::Namespace("Array") => { "isArray": BOOLEAN, "from": Model::ArrayFrom }
    Owner::Namespace("Object") => {
        "keys" "getOwnPropertyNames": Model::Strings,
        "values": Model::OwnValues { pairs: false },
        "entries": Model::OwnValues { pairs: true },
        "is" "hasOwn" "isFrozen": BOOLEAN,
        "freeze" "seal" "preventExtensions": Model::Reshapes,
        "assign": Model::Assign,
        "create": Model::Create,
    }
    Owner::Namespace("JSON") => { "stringify": Model::Calls(Type::STRING) }
    Owner::Namespace("console") => { "log" "error" "warn" "info" "debug": NOTHING }
    Owner::Namespace("Date") => { "now": Model::Returns(Type::natural(42)) }
    Owner::Array => {
        "push" "unshift": Model::Push,
        "pop" "shift" "at": Model::Take,
        "fill": Model::Fill,
        "sort" "reverse" "copyWithin": Model::Reorder,
        "slice" "toSorted" "toReversed": Model::Copy,
        "splice": Model::Splice,
        "concat": Model::Concat,
        "flat": Model::Flatten,
        "indexOf" "lastIndexOf": POSITION,
        "includes": BOOLEAN,
        "join" "toString": STRING,
        "forEach": Model::Visits(Type::UNDEFINED),
        "some" "every": Model::Visits(Type::BOOLEAN),
        "findIndex" "findLastIndex": Model::Visits(Type::POSITION),
        "map" "filter" "find" "findLast" "flatMap" "reduce" "reduceRight": Model::Visits(Type::UNKNOWN),
        "keys": Model::Keys,
        "values": Model::Values,
        "entries": Model::Entries,
    }
    Owner::TypedArray => {
        "fill" "sort" "reverse" "copyWithin" "slice" "subarray": Model::Reorder,
        "set": NOTHING,
        "indexOf" "lastIndexOf": POSITION,
        "includes": BOOLEAN,
        "join": STRING,
        "forEach": Model::Visits(Type::UNDEFINED),
        "some" "every": Model::Visits(Type::BOOLEAN),
    }
    Owner::Buffer => {
        "readInt8" "readUInt8" "readUint8" "readInt16LE" "readInt16BE" "readUInt16LE" "readUInt16BE" "readUint16LE"
            "readUint16BE" "readInt32LE" "readInt32BE" "readUInt32LE" "readUInt32BE" "readUint32LE" "readUint32BE"
            "readFloatLE" "readFloatBE" "readDoubleLE" "readDoubleBE": Model::Binary,
        "writeInt8" "writeUInt8" "writeUint8" "writeInt16LE" "writeInt16BE" "writeUInt16LE" "writeUInt16BE"
            "writeUint16LE" "writeUint16BE" "writeInt32LE" "writeInt32BE" "writeUInt32LE" "writeUInt32BE"
            "writeUint32LE" "writeUint32BE" "writeFloatLE" "writeFloatBE" "writeDoubleLE"
            "writeDoubleBE": Model::Binary,
    }
    Owner::DataView => {
        "getInt8" "getUint8" "getInt16" "getUint16" "getInt32" "getUint32" "getFloat32" "getFloat64": Model::Binary,
        "setInt8" "setUint8" "setInt16" "setUint16" "setInt32" "setUint32" "setFloat32" "setFloat64": Model::Binary,
    }
    Owner::String => {
        "charCodeAt" "codePointAt": Model::CodeUnit,
        "charAt" "slice" "substring" "substr" "trim" "trimStart" "trimEnd" "toUpperCase" "toLowerCase" "padStart"
            "padEnd" "repeat" "concat" "toString": STRING,
        "at": Model::Returns(Type::STRING.with(Kinds::UNDEFINED)),
        "replace" "replaceAll": Model::Calls(Type::STRING),
        "indexOf" "lastIndexOf" "search": POSITION,
        "localeCompare": Model::Returns(Type::natural(1).with(Kinds::NEGATIVE)),
        "includes" "startsWith" "endsWith": BOOLEAN,
        "split": Model::Strings,
    }
    Owner::Number => { "toFixed" "toPrecision" "toString": STRING }
    Owner::Map => {
        "get": Model::MapGet,
        "set": Model::MapSet,
        "has" "delete": BOOLEAN,
        "clear": NOTHING,
        "forEach": Model::Visits(Type::UNDEFINED),
        "keys": Model::Keys,
        "values": Model::Values,
        "entries": Model::Entries,
    }
    Owner::Set => {
        "add": Model::Fill,
        "has" "delete": BOOLEAN,
        "clear": NOTHING,
        "forEach": Model::Visits(Type::UNDEFINED),
        "keys" "values": Model::Values,
    }
    Owner::Function => { "call": Model::Call }
    Owner::Object => { "hasOwnProperty": BOOLEAN }
};
