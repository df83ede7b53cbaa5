//! The objects that hold the values of `temporal_rs`, and the conversion of its results.

use std::cmp::Ordering;
use std::mem::{ManuallyDrop, needs_drop};

use ingot_core::prelude::*;
use temporal_rs::error::ErrorKind;
use temporal_rs::{
    Calendar, Duration, Instant, MonthCode, PlainDate, PlainDateTime, PlainMonthDay, PlainTime, PlainYearMonth,
    TemporalResult, TinyAsciiStr, ZonedDateTime,
};

const RECORD_SIZE: usize = size_of::<Record>().next_multiple_of(8);

object_class! {
    /// Room for one [`Record`]. Its padding can hold anything, so these are bytes rather than words.
    struct Holder { bytes: [u8; RECORD_SIZE] } as Class::new("Temporal");
}

const _: () = assert!(!needs_drop::<Record>());

/// One of the classes of `Temporal`.
pub trait Kind: Sized {
    const NAME: &str;

    fn prototype() -> &'static Intrinsic;
    fn into_record(self) -> Record;
    /// What `value` holds, if it is of this class.
    fn of(value: Value) -> Option<Self>;

    fn receiver(cx: &mut Context, this: Value, method: &str) -> JsResult<Self> {
        match Self::of(this) {
            Some(this) => Ok(this),
            None => cx.incompatible_receiver(&format!("{}.prototype.{method}", Self::NAME), this),
        }
    }

    fn instantiate(self, cx: &mut Context, new_target: Value) -> JsResult {
        let prototype = Self::prototype().for_new_target(cx, new_target)?;
        Ok(self.into_record().store(cx, prototype))
    }
}

macro_rules! records {
    ($($module:ident::$kind:ident),*) => {
        /// The internal slots of an object.
        #[derive(Clone)]
        pub enum Record {
            $($kind($kind)),*
        }

        $(impl Kind for $kind {
            const NAME: &str = concat!("Temporal.", stringify!($kind));

            fn prototype() -> &'static Intrinsic {
                &crate::$module::PROTOTYPE
            }

            fn into_record(self) -> Record {
                Record::$kind(self)
            }

            fn of(value: Value) -> Option<Self> {
                if let Record::$kind(inner) = Record::of(value)? { Some(inner) } else { None }
            }
        })*
    };
}

records!(
    duration::Duration,
    instant::Instant,
    date::PlainDate,
    date_time::PlainDateTime,
    month_day::PlainMonthDay,
    time::PlainTime,
    year_month::PlainYearMonth,
    zoned::ZonedDateTime
);

impl Record {
    pub fn of(value: Value) -> Option<Self> {
        // SAFETY: `store` makes every holder, and leaves a record at this place. The copy is never dropped.
        let record = unsafe { ManuallyDrop::new(Self::place(value.downcast()?).read_unaligned()) };
        Some(Self::clone(&record))
    }

    fn store(self, cx: &mut Context, prototype: JsObject) -> Value {
        let holder = Holder::create(cx, prototype, [0; RECORD_SIZE]);
        // SAFETY: the bytes are as many as the record needs. It owns nothing, and has no pointer into the heap.
        unsafe { Self::place(holder).write_unaligned(self) };
        holder.into()
    }

    fn place(holder: Gc<Holder>) -> *mut Self {
        (holder.address() + Holder::BYTES.offset) as *mut Self
    }

    pub fn calendar(&self) -> Option<Calendar> {
        match self {
            Self::PlainDate(inner) => Some(inner.calendar().clone()),
            Self::PlainDateTime(inner) => Some(inner.calendar().clone()),
            Self::PlainMonthDay(inner) => Some(inner.calendar().clone()),
            Self::PlainYearMonth(inner) => Some(inner.calendar().clone()),
            Self::ZonedDateTime(inner) => Some(inner.calendar().clone()),
            Self::Duration(_) | Self::Instant(_) | Self::PlainTime(_) => None,
        }
    }
}

pub trait OrThrow<T> {
    fn or_throw(self, cx: &mut Context) -> JsResult<T>;
}

impl<T> OrThrow<T> for TemporalResult<T> {
    fn or_throw(self, cx: &mut Context) -> JsResult<T> {
        self.or_else(|error| match error.kind() {
            ErrorKind::Type => type_error(cx, error.into_message()),
            _ => range_error(cx, error.into_message()),
        })
    }
}

pub fn type_error<T>(cx: &mut Context, message: &str) -> JsResult<T> {
    cx.type_error(format_args!("Temporal error: {message}"))
}

pub fn range_error<T>(cx: &mut Context, message: &str) -> JsResult<T> {
    cx.range_error(format_args!("Temporal error: {message}"))
}

/// What a builtin can return.
pub trait Output {
    fn output(self, cx: &mut Context) -> JsResult;
}

impl<T: Kind> Output for T {
    fn output(self, cx: &mut Context) -> JsResult {
        self.instantiate(cx, Value::UNDEFINED)
    }
}

impl<T: Output> Output for TemporalResult<T> {
    fn output(self, cx: &mut Context) -> JsResult {
        self.or_throw(cx)?.output(cx)
    }
}

impl<T: Output> Output for Option<T> {
    fn output(self, cx: &mut Context) -> JsResult {
        self.map_or(Ok(Value::UNDEFINED), |inner| inner.output(cx))
    }
}

macro_rules! outputs {
    ($($($type:ty),* => |$cx:pat_param, $it:ident| $value:expr;)*) => {$($(
        impl Output for $type {
            fn output(self, $cx: &mut Context) -> JsResult {
                let $it = self;
                Ok($value)
            }
        }
    )*)*};
}

outputs! {
    u8, u16, i8, i32, i64, i128, Ordering => |_, number| Value::number(number as i128 as f64);
    f64 => |_, number| Value::number(number);
    bool => |_, flag| flag.into();
    Value => |_, value| value;
    JsBigInt => |_, integer| integer.into();
    &str => |cx, text| JsString::new(cx, text).into();
    String, MonthCode, TinyAsciiStr<16> => |cx, text| JsString::new(cx, text.as_str()).into();
}
