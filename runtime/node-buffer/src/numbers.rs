//! The methods that read and write numbers.

use ingot_buffers::Window;
use ingot_builtins::{invalid_argument, out_of_range};
use ingot_core::prelude::*;

use self::Order::{Big, Little};
use self::Type::{Float, Signed, Unsigned};
use crate::arguments::{self, outside_bounds, receiver};
use crate::method;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Type {
    Unsigned,
    Signed,
    Float,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Order {
    Little,
    Big,
}

macro_rules! methods {
    (fixed { $($name:literal: $type:ident $size:literal $order:ident,)* } any { $($any:literal: $sign:ident $ends:ident,)* }) => {
        pub static METHODS: &[Builtin] = &[
            $(
                method(concat!("read", $name), 0, |cx, this, args| {
                    read(cx, this, or_zero(args.get(0)), $type, $size, $order)
                }),
                method(concat!("write", $name), 1, |cx, this, args| {
                    write(cx, this, args.get(0), or_zero(args.get(1)), $type, $size, $order)
                }),
            )*
            $(
                method(concat!("read", $any), 2, |cx, this, args| {
                    let size = size(cx, args.get(1))?;
                    read(cx, this, args.get(0), $sign, size, $ends)
                }),
                method(concat!("write", $any), 3, |cx, this, args| {
                    let size = size(cx, args.get(2))?;
                    write(cx, this, args.get(0), args.get(1), $sign, size, $ends)
                }),
            )*
        ];
    };
}

methods! {
    fixed {
        "UInt8": Unsigned 1 Little, "Uint8": Unsigned 1 Little, "Int8": Signed 1 Little,
        "UInt16LE": Unsigned 2 Little, "Uint16LE": Unsigned 2 Little, "Int16LE": Signed 2 Little,
        "UInt16BE": Unsigned 2 Big, "Uint16BE": Unsigned 2 Big, "Int16BE": Signed 2 Big,
        "UInt32LE": Unsigned 4 Little, "Uint32LE": Unsigned 4 Little, "Int32LE": Signed 4 Little,
        "UInt32BE": Unsigned 4 Big, "Uint32BE": Unsigned 4 Big, "Int32BE": Signed 4 Big,
        "BigUInt64LE": Unsigned 8 Little, "BigUint64LE": Unsigned 8 Little, "BigInt64LE": Signed 8 Little,
        "BigUInt64BE": Unsigned 8 Big, "BigUint64BE": Unsigned 8 Big, "BigInt64BE": Signed 8 Big,
        "FloatLE": Float 4 Little, "FloatBE": Float 4 Big, "DoubleLE": Float 8 Little, "DoubleBE": Float 8 Big,
    }
    any {
        "UIntLE": Unsigned Little, "UintLE": Unsigned Little, "IntLE": Signed Little,
        "UIntBE": Unsigned Big, "UintBE": Unsigned Big, "IntBE": Signed Big,
    }
}

#[inline(always)]
fn or_zero(offset: Value) -> Value {
    if offset.is_undefined() { Value::smi(0) } else { offset }
}

fn size(cx: &mut Context, value: Value) -> JsResult<usize> {
    match arguments::integer(cx, value, "byteLength")? {
        size @ 1.0..=6.0 => Ok(size as usize),
        _ => out_of_range(cx, "byteLength", ">= 1 and <= 6", value),
    }
}

/// Where `size` bytes at `offset` are.
#[inline]
fn locate(cx: &mut Context, this: Value, offset: Value, size: usize) -> JsResult<(Window, usize)> {
    ingot_core::SlowPath::BinaryCall.count(cx);
    let bytes = receiver(cx, this)?;
    match offset.as_integer().and_then(|offset| usize::try_from(offset).ok()) {
        Some(start) if start + size <= bytes.length => Ok((bytes.window, start)),
        _ => check_offset(cx, offset, bytes.length.checked_sub(size)).map(|start| (bytes.window, start)),
    }
}

/// Throws, unless the offset is negative zero.
#[cold]
fn check_offset(cx: &mut Context, offset: Value, last: Option<usize>) -> JsResult<usize> {
    let start = arguments::number(cx, offset, "offset")?;
    match last {
        _ if start.floor() != start => out_of_range(cx, "offset", "an integer", offset),
        Some(_) if start == 0.0 => Ok(0),
        Some(last) => out_of_range(cx, "offset", format_args!(">= 0 and <= {last}"), offset),
        None => outside_bounds(cx, None),
    }
}

/// Turns the bits of a number into those that have its bytes in this order, or back.
#[inline(always)]
fn ordered(bits: u64, size: usize, order: Order) -> u64 {
    if order == Little { bits } else { bits.swap_bytes() >> (64 - 8 * size) }
}

#[inline(always)]
fn read(cx: &mut Context, this: Value, offset: Value, kind: Type, size: usize, order: Order) -> JsResult {
    let ((window, start), mut word) = (locate(cx, this, offset, size)?, [0; 8]);
    window.with_bytes(start..start + size, |bytes| word[..size].copy_from_slice(bytes));
    let (bits, unused) = (ordered(u64::from_le_bytes(word), size, order), 64 - 8 * size);
    Ok(match (kind, size) {
        (Float, 4) => Value::number(f32::from_bits(bits as u32).into()),
        (Float, _) => Value::number(f64::from_bits(bits)),
        (Unsigned, 8) => JsBigInt::from_i128(cx, bits.into()).into(),
        (Signed, 8) => JsBigInt::from_i128(cx, (bits as i64).into()).into(),
        (Unsigned, _) => Value::integer(bits as i64),
        (Signed, _) => Value::integer((bits << unused) as i64 >> unused),
    })
}

#[inline(always)]
fn write(
    cx: &mut Context,
    this: Value,
    value: Value,
    offset: Value,
    kind: Type,
    size: usize,
    order: Order,
) -> JsResult {
    let bits = match (kind, size) {
        (Float, 4) => (value.to_number(cx)? as f32).to_bits().into(),
        (Float, _) => value.to_number(cx)?.to_bits(),
        (_, 8) => bigint_bits(cx, value, kind)?,
        _ => {
            let (number, (min, max)) = (value.to_number(cx)?, limits(kind, size));
            if number < min as f64 || number > max as f64 {
                return does_not_fit(cx, Value::number(number), kind, size);
            }
            number as i64 as u64
        }
    };
    let ((window, start), word) = (locate(cx, this, offset, size)?, ordered(bits, size, order).to_le_bytes());
    window.with_bytes(start..start + size, |bytes| bytes.copy_from_slice(&word[..size]));
    Ok((start + size).into())
}

#[inline(always)]
fn limits(kind: Type, size: usize) -> (i128, i128) {
    if kind == Unsigned { (0, (1 << (8 * size)) - 1) } else { (-1 << (8 * size - 1), (1 << (8 * size - 1)) - 1) }
}

fn bigint_bits(cx: &mut Context, value: Value, kind: Type) -> JsResult<u64> {
    let Some(number) = value.as_bigint() else { return invalid_argument(cx, "value", "bigint", value) };
    let magnitude = i128::from(number.digits().first().copied().unwrap_or(0));
    let (exact, (min, max)) = (if number.is_negative() { -magnitude } else { magnitude }, limits(kind, 8));
    if number.digits().len() > 1 || !(min..=max).contains(&exact) {
        return does_not_fit(cx, value, kind, 8);
    }
    Ok(exact as u64)
}

#[cold]
fn does_not_fit<T>(cx: &mut Context, value: Value, kind: Type, size: usize) -> JsResult<T> {
    let (n, bits, (min, max)) = (if size == 8 { "n" } else { "" }, 8 * size, limits(kind, size));
    let range = match kind {
        _ if size <= 4 => format!(">= {min} and <= {max}"),
        Unsigned => format!(">= 0{n} and < 2{n} ** {bits}{n}"),
        _ => format!(">= -(2{n} ** {0}{n}) and < 2{n} ** {0}{n}", bits - 1),
    };
    out_of_range(cx, "value", range, value)
}
