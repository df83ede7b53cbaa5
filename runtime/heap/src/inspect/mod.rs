//! The verifier and the debug printer. Both know of a cell only what its format and its layout say.

mod describe;
mod verify;

use ingot_abi::ShapeId;
use ingot_abi::cells::{Object, slot_offset};
use ingot_abi::layout::{Field, Layout};

use crate::cell::WORD;
use crate::format::Formats;
pub(crate) use describe::describe;
pub use verify::VerifyError;
pub(crate) use verify::verify;

/// The name of the fields that stand for an object's inline slots.
const SLOT: &str = "slot";

/// The initialised members of a shape's cells before their tail, in order of offset.
fn members(formats: &Formats, shape: ShapeId) -> Vec<Field> {
    let (format, details) = (formats.get(shape), formats.details(shape));
    let is_traced = |word: usize| {
        if word < 64 {
            format.mask >> word & 1 == 1
        } else {
            details.far_words.iter().any(|run| run.contains(&(word as u32)))
        }
    };
    let slot = |slot| {
        let offset = slot_offset(slot);
        Field { name: SLOT, offset, size: WORD, traced: is_traced(offset / WORD) }
    };
    let Some(layout) = details.layout else {
        let slots = (0..format.size() / WORD - 1).map(slot).enumerate();
        return slots
            .filter(|(index, slot)| slot.traced || *index < details.used_slots as usize)
            .map(|(_, slot)| slot)
            .collect();
    };
    let fields: Vec<Field> = std::iter::successors(Some(layout), |layout: &&Layout| layout.base)
        .flat_map(|layout| layout.fields)
        .filter_map(
            |&field| if field == Object::FIRST_SLOT { Some(slot(0)).filter(|slot| slot.traced) } else { Some(field) },
        )
        .collect();
    crate::order_by(&fields, |field| field.offset as u32).into_iter().map(|index| fields[index]).collect()
}

fn kind_name(formats: &Formats, shape: ShapeId) -> &'static str {
    formats.details(shape).layout.map_or("Object", |layout| layout.name)
}

fn member_name(field: &Field) -> String {
    if field.name == SLOT {
        format!("{SLOT} {}", (field.offset - slot_offset(0)) / WORD)
    } else {
        field.name.to_owned()
    }
}
