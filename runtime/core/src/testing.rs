//! A context for unit tests and fuzzing, with the static data that a compiler would emit.

#![cfg_attr(not(test), expect(dead_code, reason = "only unit tests make static shapes"))]

use ingot_abi::description::{FunctionInfo, KeyList, Slice, TypedShape};
use ingot_abi::frame::{Code, FunctionKind, Signature};
use ingot_abi::program::{Program, StaticShape};
use ingot_abi::{Representation, ShapeId};

use crate::prelude::*;
use crate::shape::Description;
use crate::string::StaticStr;

/// Collects the static shapes of a program. Key `i` of each is the one-character string `A + i`.
#[derive(Default)]
pub struct ProgramBuilder(Vec<StaticShape>);

pub fn key_for_slot(slot: usize) -> PropertyKey {
    PropertyKey::from_stored(JsString::character(b'A' + slot as u8).into())
}

/// The raw-f64 mask and the pointer mask, side by side as in an executable.
pub fn masks(slots: &[Representation]) -> [*const u64; 2] {
    let words = slots.len().div_ceil(64).max(1);
    let both = vec![0; 2 * words].leak();
    for (slot, representation) in slots.iter().enumerate() {
        if let Some(mask) =
            [Representation::Float, Representation::Tagged].iter().position(|kind| kind == representation)
        {
            both[mask * words + slot / 64] |= 1 << (slot % 64);
        }
    }
    [both.as_ptr(), both[words..].as_ptr()]
}

pub(crate) fn site(keys: *const KeyList, [raw_f64_mask, pointer_mask]: [*const u64; 2]) -> Description {
    // SAFETY: the tests leak all three, with a bit in each mask for each key.
    unsafe { Description::new(TypedShape { keys, raw_f64_mask, pointer_mask }) }
}

impl ProgramBuilder {
    pub(crate) fn shape(
        &mut self,
        count: usize,
        capacity: u32,
        masks: [*const u64; 2],
        is_instance: bool,
    ) -> Description {
        let id = ShapeId(ShapeId::FIRST_STATIC.0 + self.0.len() as u32);
        let words: Vec<u64> =
            [0, 0].into_iter().chain((0..count).map(|slot| key_for_slot(slot).as_stored().bits())).collect();
        let keys = words.leak().as_mut_ptr().cast::<KeyList>();
        // SAFETY: the first two words are room for the list.
        unsafe { keys.write(KeyList { count: count as u32, capacity, shape: id, reserved: 0 }) };
        let typed = TypedShape { keys, raw_f64_mask: masks[0], pointer_mask: masks[1] };
        self.0.push(StaticShape { typed, constant_mask: std::ptr::null(), parent: ShapeId::NONE, is_instance });
        site(keys, masks)
    }

    pub(crate) fn literal(&mut self, slots: &[Representation]) -> Description {
        self.shape(slots.len(), slots.len() as u32, masks(slots), false)
    }

    /// Makes the shape before the last lead to the last.
    pub fn link_last(&mut self) {
        let parent = ShapeId(ShapeId::FIRST_STATIC.0 + self.0.len() as u32 - 2);
        self.0.last_mut().expect("there are two shapes").parent = parent;
    }

    /// Gives this thread its context.
    pub fn start(self) -> &'static mut Context {
        extern "C" fn body(_: *mut Value, _: u32) -> JsResult {
            Ok(Value::UNDEFINED)
        }
        static NAME: StaticStr<4> = StaticStr::new(b"main");
        let main = Box::leak(Box::new(FunctionInfo {
            code: Code { entry: crate::function::enter_baseline },
            baseline: body,
            body,
            name: NAME.get().cell(),
            source: std::ptr::null(),
            instance: std::ptr::null(),
            signature: Signature {
                parameters: 0,
                kind: FunctionKind::Plain,
                strict: true,
                rest: false,
                arguments: false,
            },
            source_length: 0,
            frame_size: 3,
            length: 0,
            home_capture: u32::MAX,
        }));
        let shapes = self.0.leak();
        let program = Box::leak(Box::new(Program {
            main,
            strings: Slice::EMPTY,
            slots: Slice::EMPTY,
            shapes: Slice { start: shapes.as_ptr(), length: shapes.len() },
            caches: Slice::EMPTY,
            assumptions: Slice::EMPTY,
            parts: Slice::EMPTY,
            traces: ingot_abi::trace::Traces::EMPTY,
            files: Slice::EMPTY,
            patterns: Slice::EMPTY,
            expose_home_object: false,
        }));
        // SAFETY: the program is well formed, and each test has a thread of its own.
        unsafe { Context::create(ingot_heap::Options::default(), program, &[]) }
    }
}
