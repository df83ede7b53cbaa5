//! Handles of the things that a program has one table of.

use std::hash::{Hash, Hasher};

use cranelift_entity::entity_impl;

macro_rules! entities {
    ($($(#[$meta:meta])* $kind:ident($name:ident) = $prefix:literal;)*) => {
        $(
            $(#[$meta])*
            #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
            pub struct $name(pub(crate) u32);
            entity_impl!($name, $prefix);

            impl Hash for $name {
                fn hash<H: Hasher>(&self, state: &mut H) {
                    state.write_u128((Kind::$kind as u128) << u64::BITS | u128::from(self.0));
                }
            }
        )*

        enum Kind {
            $($kind),*
        }

        /// Any of the handles. They alone hash as a `u128`, so a hasher can find all that a piece of IR refers to.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Entity {
            $($kind($name)),*
        }

        impl Entity {
            /// The handle that has given a hasher `bits`.
            pub fn from_hashed(bits: u128) -> Self {
                [$(Self::$kind($name(bits as u32))),*][(bits >> u64::BITS) as usize]
            }
        }
    };
}

entities! {
    Function(FunctionId) = "f";
    /// A string constant.
    String(StringId) = "string";
    /// A `#name` of a class that is evaluated at most once.
    Private(PrivateId) = "private";
    /// A binding that exists once.
    Slot(SlotId) = "slot";
    /// A shape with a link-time id.
    Shape(StaticShapeId) = "shape";
    Assumption(AssumptionId) = "assumption";
    /// The property cache of a site in an optimised body.
    Cache(CacheId) = "cache";
}
