//! Constant data, laid out by the offsets of the runtime's own structs.

use std::mem::offset_of;

use ingot_abi::description::Slice;
use inkwell::context::Context;
use inkwell::values::{BasicValue, BasicValueEnum, PointerValue};

/// Bytes that start as zeroes, with addresses that the linker fills in.
#[derive(Default)]
pub struct Record<'a> {
    bytes: Vec<u8>,
    addresses: Vec<(usize, BasicValueEnum<'a>)>,
}

/// A constant array of `length` items; `None` if it is empty.
pub type Items<'a> = Option<(PointerValue<'a>, usize)>;

impl<'a> Record<'a> {
    pub fn of<T>() -> Self {
        Self::zeroed(size_of::<T>())
    }

    pub fn zeroed(size: usize) -> Self {
        Self { bytes: vec![0; size], addresses: Vec::new() }
    }

    pub fn bytes(mut self, offset: usize, bytes: &[u8]) -> Self {
        self.bytes[offset..][..bytes.len()].copy_from_slice(bytes);
        self
    }

    pub fn byte(self, offset: usize, value: impl Into<u8>) -> Self {
        self.bytes(offset, &[value.into()])
    }

    pub fn u32(self, offset: usize, value: u32) -> Self {
        self.bytes(offset, &value.to_le_bytes())
    }

    pub fn u64(self, offset: usize, value: u64) -> Self {
        self.bytes(offset, &value.to_le_bytes())
    }

    /// A constant of eight bytes: a pointer, or an integer that may be derived from one.
    pub fn word(mut self, offset: usize, value: impl BasicValue<'a>) -> Self {
        self.addresses.push((offset, value.as_basic_value_enum()));
        self
    }

    /// Leaves the word zero for `None`.
    pub fn optional(self, offset: usize, value: Option<impl BasicValue<'a>>) -> Self {
        match value {
            Some(value) => self.word(offset, value),
            None => self,
        }
    }

    pub fn slice(self, offset: usize, items: Items<'a>) -> Self {
        let Some((start, length)) = items else { return self };
        self.word(offset + offset_of!(Slice<u8>, start), start)
            .u64(offset + offset_of!(Slice<u8>, length), length as u64)
    }

    /// Overlays `inner` at `offset`.
    pub fn nested(mut self, offset: usize, inner: Self) -> Self {
        self.addresses.extend(inner.addresses.into_iter().map(|(at, value)| (offset + at, value)));
        self.bytes(offset, &inner.bytes)
    }

    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    pub fn finish(mut self, context: &'a Context) -> BasicValueEnum<'a> {
        let raw = |bytes: &[u8]| context.const_string(bytes, false).as_basic_value_enum();
        self.addresses.sort_by_key(|&(offset, _)| offset);
        let (mut members, mut done) = (Vec::new(), 0);
        for (offset, value) in self.addresses {
            members.extend((offset > done).then(|| raw(&self.bytes[done..offset])));
            members.push(value);
            done = offset + 8;
        }
        members.extend((self.bytes.len() > done).then(|| raw(&self.bytes[done..])));
        context.const_struct(&members, true).into()
    }
}

/// Records one after another.
impl<'a> FromIterator<Record<'a>> for Record<'a> {
    fn from_iter<I: IntoIterator<Item = Self>>(records: I) -> Self {
        records.into_iter().fold(Self::default(), |mut all, record| {
            let offset = all.size();
            all.bytes.resize(offset + record.size(), 0);
            all.nested(offset, record)
        })
    }
}
