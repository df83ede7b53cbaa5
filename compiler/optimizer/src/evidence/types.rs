//! What evidence can say of a value.

use std::cell::RefCell;
use std::rc::Rc;

use cranelift_entity::entity_impl;
use foldhash::HashMap;
use foldhash::fast::FixedState;
use indexmap::IndexSet;
use ingot_abi::Representation;
use ingot_ir::ops::Constant;
use ingot_ir::ssa::Rep;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId(u32);
entity_impl!(ObjectId, "object");

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Kinds: u32 {
        const UNDEFINED = 1;
        const NULL = 1 << 1;
        const BOOLEAN = 1 << 2;
        const STRING = 1 << 3;
        const BIGINT = 1 << 4;
        /// Anything at all: flow has lost track.
        const UNKNOWN = 1 << 5;
        /// An integer within the limit.
        const INTEGER = 1 << 6;
        const NEGATIVE_ZERO = 1 << 7;
        /// A whole number that may be past the limit.
        const HUGE = 1 << 8;
        /// A number that is taken to be whole if it is used as an index. [`Type::guess`] says where it comes from.
        const MAYBE_WHOLE = 1 << 9;
        /// Any other number.
        const FRACTION = 1 << 10;

        // These qualify the others.
        const NEGATIVE = 1 << 11;
        const ZERO = 1 << 12;
        /// What a read past the end gives, which is taken not to happen until the program tests for it.
        const ABSENT = 1 << 13;

        const NUMBER = Self::INTEGER.bits() | Self::NEGATIVE_ZERO.bits() | Self::HUGE.bits() | Self::INEXACT.bits();
        const INEXACT = Self::MAYBE_WHOLE.bits() | Self::FRACTION.bits();
        const NULLISH = Self::UNDEFINED.bits() | Self::NULL.bits();
        const QUALIFIERS = Self::NEGATIVE.bits() | Self::ZERO.bits() | Self::ABSENT.bits();
    }
}

/// An interned set of objects.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct SetId(u32);

impl SetId {
    pub const EMPTY: Self = Self(0);
    /// More objects than are worth tracking. They have all escaped.
    const MANY: Self = Self(u32::MAX);
}

/// The values that are expected somewhere. The default is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Type {
    pub kinds: Kinds,
    /// An estimate of the bits in the largest number.
    pub magnitude: u8,
    pub objects: SetId,
    /// The number of a site that the `MAYBE_WHOLE` comes from, or zero.
    pub guess: u32,
    /// The number of a site in the same function that read the value from an array or an object, or zero.
    pub read: u32,
}

/// The magnitude of a length, a counter or a sum.
pub const COUNT_BITS: u8 = 20;

impl Type {
    pub const NONE: Self = Self::of(Kinds::empty());
    pub const UNKNOWN: Self = Self::of(Kinds::UNKNOWN);
    pub const UNDEFINED: Self = Self::of(Kinds::UNDEFINED);
    pub const BOOLEAN: Self = Self::of(Kinds::BOOLEAN);
    pub const STRING: Self = Self::of(Kinds::STRING);
    pub const COUNT: Self = Self::natural(COUNT_BITS);
    /// An index, or -1.
    pub const POSITION: Self = Self::COUNT;
    pub const INT32: Self = Self::natural(32).with(Kinds::NEGATIVE);
    pub const FLOAT: Self = Self::COUNT.with(Kinds::FRACTION).with(Kinds::NEGATIVE);

    pub const fn of(kinds: Kinds) -> Self {
        Self { kinds, magnitude: 0, objects: SetId::EMPTY, guess: 0, read: 0 }
    }

    pub const fn natural(magnitude: u8) -> Self {
        Self { magnitude, ..Self::of(Kinds::INTEGER.union(Kinds::ZERO)) }
    }

    pub fn number(number: f64) -> Self {
        let mut kinds = match ingot_abi::Value::number(number).as_integer() {
            Some(_) => Kinds::INTEGER,
            None if number == 0.0 => Kinds::NEGATIVE_ZERO,
            None if number.fract() == 0.0 => Kinds::HUGE,
            None => Kinds::FRACTION,
        };
        kinds.set(Kinds::NEGATIVE, number < 0.0);
        kinds.set(Kinds::ZERO, number == 0.0);
        Self {
            magnitude: if number.is_finite() { (number.abs() + 1.0).log2().ceil().min(64.0) as u8 } else { 0 },
            ..Self::of(kinds)
        }
    }

    pub fn constant(constant: Constant) -> Self {
        match constant {
            Constant::Undefined => Self::UNDEFINED,
            Constant::Null => Self::of(Kinds::NULL),
            Constant::Hole => Self::NONE,
            Constant::Boolean(_) => Self::BOOLEAN,
            Constant::Number(bits) => Self::number(f64::from_bits(bits)),
            Constant::String(_) => Self::STRING,
            Constant::Private(_) => Self::UNKNOWN,
        }
    }

    pub const fn with(self, kinds: Kinds) -> Self {
        Self { kinds: self.kinds.union(kinds), ..self }
    }

    pub fn without(self, kinds: Kinds) -> Self {
        Self { kinds: self.kinds - kinds, ..self }
    }

    /// The primitive part that is of these kinds.
    pub fn only(self, kinds: Kinds) -> Self {
        Self { kinds: self.kinds & (kinds | Kinds::QUALIFIERS), objects: SetId::EMPTY, ..self }
    }

    /// The type as it is in memory, where no test can be traced back to a read.
    pub fn settled(self) -> Self {
        Self { read: 0, ..self.without(Kinds::ABSENT) }
    }

    pub fn may_be(self, kinds: Kinds) -> bool {
        self.kinds.intersects(kinds)
    }

    pub fn has_objects(self) -> bool {
        self.objects != SetId::EMPTY
    }

    pub fn is_none(self) -> bool {
        (self.kinds - Kinds::QUALIFIERS).is_empty() && !self.has_objects()
    }

    /// Whether nothing is known, be it that flow lost the value or never saw it.
    pub fn is_unknown(self) -> bool {
        self.is_none() || self.may_be(Kinds::UNKNOWN)
    }

    /// Whether there are values, and all are primitives of these kinds.
    pub fn is(self, kinds: Kinds) -> bool {
        !self.is_none() && !self.has_objects() && (kinds | Kinds::QUALIFIERS).contains(self.kinds)
    }

    /// How a value of this type is best held in a register.
    pub fn rep(self) -> Rep {
        if self.is(Kinds::BOOLEAN) { Rep::Boolean } else { self.representation().into() }
    }

    /// How a value of this type is best held in memory.
    pub fn representation(self) -> Representation {
        if self.is(Kinds::INTEGER) {
            Representation::Integer
        } else if self.is(Kinds::NUMBER) {
            Representation::Float
        } else {
            Representation::Tagged
        }
    }
}

/// How much a type can tell. Each detail that it gains has its readers analysed again, so large programs get less.
#[derive(Clone, Copy)]
pub struct Precision {
    /// The most objects in a type.
    objects: usize,
    /// The most in one that is unknown too, where they are only guesses.
    guesses: usize,
    /// Whether an unknown type tells which primitives have been seen, rather than only whether a fraction has.
    has_hints: bool,
}

impl Precision {
    pub fn for_size(ops: usize) -> Self {
        match ops {
            ..15_000 => Self { objects: 64, guesses: 64, has_hints: true },
            15_000..250_000 => Self { objects: 32, guesses: 4, has_hints: true },
            _ => Self { objects: 6, guesses: 1, has_hints: false },
        }
    }
}

/// The interned sets of objects. Joining types can add to them, and changes none.
pub struct Sets {
    members: RefCell<IndexSet<Rc<[ObjectId]>, FixedState>>,
    unions: RefCell<HashMap<(SetId, SetId), SetId>>,
    pub precision: Precision,
    /// Objects that a union has dropped, and that must be taken to have escaped.
    pub dropped: RefCell<Vec<ObjectId>>,
}

impl Default for Sets {
    fn default() -> Self {
        Self {
            members: RefCell::new([Rc::default()].into_iter().collect()),
            unions: RefCell::default(),
            precision: Precision::for_size(0),
            dropped: RefCell::default(),
        }
    }
}

impl Sets {
    pub fn members(&self, ty: Type) -> Rc<[ObjectId]> {
        self.get(ty.objects)
    }

    fn get(&self, set: SetId) -> Rc<[ObjectId]> {
        self.members.borrow()[if set == SetId::MANY { 0 } else { set.0 as usize }].clone()
    }

    fn count(&self, set: SetId) -> usize {
        if set == SetId::MANY { 0 } else { self.members.borrow()[set.0 as usize].len() }
    }

    pub fn all(&self) -> Vec<Rc<[ObjectId]>> {
        self.members.borrow().iter().cloned().collect()
    }

    /// The type of exactly these objects, which are sorted.
    pub fn of(&self, members: &[ObjectId]) -> Type {
        let mut all = self.members.borrow_mut();
        let index = all.get_index_of(members).unwrap_or_else(|| all.insert_full(members.into()).0);
        Type { objects: SetId(index as u32), ..Type::NONE }
    }

    pub fn join(&self, a: Type, b: Type) -> Type {
        let first = |a: u32, b: u32| if a == 0 || b == 0 { a | b } else { a.min(b) };
        let mut objects = self.union(a.objects, b.objects);
        if (a.kinds | b.kinds).contains(Kinds::UNKNOWN)
            && objects != SetId::EMPTY
            && self.count(objects) > self.precision.guesses
        {
            self.dropped.borrow_mut().extend(self.get(objects).iter());
            objects = SetId::MANY;
        }
        let lost = if objects == SetId::MANY { Kinds::UNKNOWN } else { Kinds::empty() };
        // A test is to be traced back to a read that is not yet known to be tested.
        let read = match (a.may_be(Kinds::ABSENT), b.may_be(Kinds::ABSENT)) {
            (true, false) if a.read != 0 => a.read,
            (false, true) if b.read != 0 => b.read,
            _ => first(a.read, b.read),
        };
        let (magnitude, guess) = (a.magnitude.max(b.magnitude), first(a.guess, b.guess));
        let kinds = a.kinds | b.kinds | lost;
        if kinds.contains(Kinds::UNKNOWN) && !self.precision.has_hints {
            return Type { objects, ..Type::of(kinds & (Kinds::UNKNOWN | Kinds::FRACTION)) };
        }
        Type { kinds, magnitude, objects, guess, read }
    }

    fn union(&self, a: SetId, b: SetId) -> SetId {
        if a == b || b == SetId::EMPTY {
            return a;
        }
        if a == SetId::EMPTY {
            return b;
        }
        *self.unions.borrow_mut().entry((a, b)).or_insert_with(|| {
            let mut members = [self.get(a), self.get(b)].concat();
            members.sort_unstable();
            members.dedup();
            if a == SetId::MANY || b == SetId::MANY || members.len() > self.precision.objects {
                self.dropped.borrow_mut().extend(members);
                return SetId::MANY;
            }
            self.of(&members).objects
        })
    }
}
