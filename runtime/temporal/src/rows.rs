//! Macros for the rows of the tables of builtins, and the groups of rows that several classes have.

/// A function. Its body gives anything that is [`Output`](crate::object::Output).
macro_rules! function {
    ($name:literal, $length:literal, |$cx:ident, $args:pat_param| $body:expr) => {
        Builtin::method($name, $length, |$cx, _, $args| $body.output($cx))
    };
}

macro_rules! method {
    ($name:literal, $length:literal, |$cx:ident, $this:ident: $kind:ty, $args:pat_param| $body:expr) => {
        Builtin::method($name, $length, |$cx, this, $args| {
            let $this = <$kind>::receiver($cx, this, $name)?;
            $body.output($cx)
        })
    };
}

macro_rules! getter {
    ($name:literal, |$cx:ident, $this:ident: $kind:ty| $body:expr) => {
        Builtin::getter($name, |$cx, this, _| {
            let $this = <$kind>::receiver($cx, this, $name)?;
            $body.output($cx)
        })
    };
}

macro_rules! getters {
    ($kind:ty: $($name:literal $get:ident),*) => {
        &[$(getter!($name, |cx, this: $kind| this.$get())),*]
    };
}

/// What every prototype has. `$text` is the default text of `$this`.
macro_rules! basics {
    ($kind:ty, |$this:ident| $text:expr) => {
        &[
            Builtin::tag(<$kind>::NAME),
            method!("toJSON", 0, |cx, $this: $kind, _| $text),
            Builtin::method("toLocaleString", 0, |cx, this, args| {
                let record = <$kind>::receiver(cx, this, "toLocaleString")?.into_record();
                crate::locale::format(cx, this, record, args)
            }),
            Builtin::method("valueOf", 0, |cx, _, _| {
                let name = <$kind>::NAME;
                cx.type_error(format_args!(
                    "Do not use {name}.prototype.valueOf; use {name}.prototype.compare for comparison."
                ))
            }),
        ]
    };
}

macro_rules! month_getters {
    ($kind:ty) => {
        getters!($kind: "era" era, "eraYear" era_year, "year" year, "month" month, "monthCode" month_code,
            "daysInMonth" days_in_month, "daysInYear" days_in_year, "monthsInYear" months_in_year,
            "inLeapYear" in_leap_year)
    };
}

macro_rules! day_getters {
    ($kind:ty) => {
        getters!($kind: "day" day, "dayOfWeek" day_of_week, "dayOfYear" day_of_year, "weekOfYear" week_of_year,
            "yearOfWeek" year_of_week, "daysInWeek" days_in_week)
    };
}

macro_rules! time_getters {
    ($kind:ty) => {
        getters!($kind: "hour" hour, "minute" minute, "second" second, "millisecond" millisecond,
            "microsecond" microsecond, "nanosecond" nanosecond)
    };
}

macro_rules! epoch_getters {
    ($kind:ty) => {
        &[
            getter!("epochMilliseconds", |cx, this: $kind| this.epoch_milliseconds()),
            getter!("epochNanoseconds", |cx, this: $kind| JsBigInt::from_i128(cx, this.epoch_nanoseconds().as_i128())),
        ]
    };
}

/// `add`, `subtract`, `until` and `since`. `$overflow` reads the options of the first two, if they have any.
macro_rules! arithmetic {
    ($kind:ty $(, $overflow:path)?) => {
        &[
            method!("add", 1, |cx, this: $kind, args| {
                this.add(&Duration::convert(cx, args.get(0))? $(, $overflow(cx, args.get(1))?.into())?)
            }),
            method!("subtract", 1, |cx, this: $kind, args| {
                this.subtract(&Duration::convert(cx, args.get(0))? $(, $overflow(cx, args.get(1))?.into())?)
            }),
            method!("until", 1, |cx, this: $kind, args| {
                this.until(&<$kind>::convert(cx, args.get(0))?, options::difference(cx, args.get(1))?)
            }),
            method!("since", 1, |cx, this: $kind, args| {
                this.since(&<$kind>::convert(cx, args.get(0))?, options::difference(cx, args.get(1))?)
            }),
        ]
    };
}

macro_rules! from {
    ($kind:ty) => {
        function!("from", 1, |cx, args| <$kind>::convert_with(cx, args.get(0), args.get(1))?)
    };
}

macro_rules! compare {
    ($kind:ty, $compare:ident) => {
        function!("compare", 2, |cx, args| {
            <$kind>::convert(cx, args.get(0))?.$compare(&<$kind>::convert(cx, args.get(1))?)
        })
    };
}

macro_rules! equals {
    ($kind:ty) => {
        method!("equals", 1, |cx, this: $kind, args| this == <$kind>::convert(cx, args.get(0))?)
    };
}

macro_rules! round {
    ($kind:ty) => {
        method!("round", 1, |cx, this: $kind, args| this.round(options::rounding(cx, args.get(0))?))
    };
}

macro_rules! calendar_id {
    ($kind:ty) => {
        getter!("calendarId", |cx, this: $kind| this.calendar().identifier())
    };
}

macro_rules! with_calendar {
    ($kind:ty) => {
        method!("withCalendar", 1, |cx, this: $kind, args| this.with_calendar(convert::calendar(cx, args.get(0))?))
    };
}

/// `toString`, for the classes without a time.
macro_rules! date_to_string {
    ($kind:ty) => {
        method!("toString", 0, |cx, this: $kind, args| {
            this.to_ixdtf_string(Options::new(cx, args.get(0))?.calendar_name(cx)?)
        })
    };
}
