//! The keys and the shapes that `JSON.parse` has lately met. Documents repeat both, within one and from one to the next.

use ingot_core::SlowPath;
use ingot_core::heap::RootedVec;
use ingot_core::prelude::*;
use ingot_core::string::block::{Block, CodeUnit};

const KEY_BITS: u32 = 9;
const MODEL_BITS: u32 = 7;
/// An object with more keys is more likely a table than a record.
const MAX_MODEL_KEYS: usize = 64;

/// Both tables are direct-mapped, and start full of `undefined`.
pub struct Memory {
    names: RootedVec,
    /// By their keys.
    models: RootedVec,
}

/// The top `bits` of a hash.
#[inline(always)]
fn slot(word: u64, bits: u32) -> usize {
    (word.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (u64::BITS - bits)) as usize
}

impl Memory {
    #[inline]
    pub fn get() -> &'static Self {
        thread_local! {
            static MEMORY: &'static Memory = {
                let table = |bits: u32| std::iter::repeat_n(Value::UNDEFINED, 1 << bits).collect();
                Box::leak(Box::new(Memory { names: table(KEY_BITS), models: table(MODEL_BITS) }))
            };
        }
        MEMORY.with(|&memory| memory)
    }

    /// The key that is the first `length` bytes of `block`, which are not all of them.
    #[inline(always)]
    pub fn key(&self, cx: &mut Context, block: Block, length: usize) -> PropertyKey {
        let text = u128::from_le_bytes(block.bytes()) & ((1 << (8 * length)) - 1);
        let slot = slot(text as u64 ^ ((text >> 64) as u64).rotate_left(5), KEY_BITS);
        let is_same =
            |name: &[u8]| name.len() == length && Block::first(length) & !u8::truncated(name).equal(block) == 0;
        let known = self.names.at(slot);
        if known.as_string().and_then(JsString::flat_latin1).is_some_and(is_same) {
            return PropertyKey::from_stored(known);
        }
        self.learn(cx, slot, &block.bytes()[..length])
    }

    /// The name that loses the slot goes to the next, so that two which share one are both kept.
    #[inline(never)]
    fn learn(&self, cx: &mut Context, slot: usize, name: &[u8]) -> PropertyKey {
        let is_same = |other: &Value| other.as_string().and_then(JsString::flat_latin1) == Some(name);
        let other = Some(self.names.at(slot ^ 1)).filter(is_same).map(PropertyKey::from_stored);
        let key = other.unwrap_or_else(|| PropertyKey::from_units(cx, Units::Latin1(name)));
        self.names.set(slot ^ 1, self.names.at(slot));
        self.names.set(slot, key.as_stored());
        key
    }

    /// As [`JsObject::from_properties`].
    #[inline]
    pub fn object(&self, cx: &mut Context, keys: &[PropertyKey], values: &[Value]) -> JsObject {
        let hash = |key: &PropertyKey| key.as_name().map_or(0, |name| name.hash().into());
        let slot = slot(keys.iter().fold(0u64, |all, key| all.rotate_left(7) ^ hash(key)), MODEL_BITS);
        let model = self.models.at(slot).as_object().filter(|model| model.listed_keys(cx) == Some(keys));
        model.and_then(|model| JsObject::like(cx, model, values)).unwrap_or_else(|| {
            SlowPath::JsonShape.count(cx);
            let object = JsObject::from_properties(cx, keys, values);
            if let Some(model) = (keys.len() <= MAX_MODEL_KEYS).then(|| object.to_model(cx, keys)).flatten() {
                self.models.set(slot, model.into());
            }
            object
        })
    }
}
