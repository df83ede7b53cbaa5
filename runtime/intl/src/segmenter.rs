//! `Intl.Segmenter`.

use icu_segmenter::{GraphemeClusterSegmenter, SentenceSegmenter, WordSegmenter};
use ingot_core::foreign::Foreign;
use ingot_core::intrinsics::ITERATOR_PROTOTYPE;
use ingot_core::prelude::*;

use crate::negotiation::Resolved;
use crate::options::{Options, Report};
use crate::service::{Service, formatter, service};

service!(Segmenter, "Segmenter", "ingot_part_intl_segmenter", [Builtin::method("segment", 1, segment)]);

pub struct Segmenter {
    granularity: &'static str,
}

impl Service for Segmenter {
    const NAME: &'static str = "Intl.Segmenter";
    const COERCES_OPTIONS: bool = false;

    fn new(cx: &mut Context, _: &mut Resolved, options: &Options) -> JsResult<Self> {
        options.matcher(cx)?;
        Ok(Self { granularity: options.first_or(cx, "granularity", &["grapheme", "word", "sentence"])? })
    }

    fn report(&self, report: &mut Report) {
        report.text("granularity", self.granularity);
    }
}

/// The positions of the breaks from zero on. Between words, each says whether a word ends there.
type Breaks = Vec<(usize, Option<bool>)>;

object_class! {
    struct Segments { input: Value, breaks: Gc<Foreign> } as Class::new("Segments");
    struct SegmentIterator { segments: Gc<Segments>, position: usize } as Class::new("Segmenter String Iterator");
}

static SEGMENTS_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Builtin::method("containing", 1, |cx, this, args| {
        let segments = this.receiver::<Segments>(cx, "%Segments.prototype%.containing")?;
        let position = args.get(0).to_integer_or_infinity(cx)?;
        let found = if position < 0.0 { None } else { segments.containing(cx, position as usize) };
        Ok(found.map_or(Value::UNDEFINED, |(segment, _)| segment))
    }),
    Builtin::method("@@iterator", 0, |cx, this, _| {
        let (segments, prototype) = (this.receiver(cx, "%Segments.prototype%[@@iterator]")?, STEPS_PROTOTYPE.get(cx));
        Ok(SegmentIterator::create(cx, prototype, segments, 0).into())
    }),
]);

static STEPS_PROTOTYPE: Intrinsic =
    Intrinsic::object(&[Builtin::next(step), Builtin::tag("Segmenter String Iterator")]).inherits(&ITERATOR_PROTOTYPE);

fn segment(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let (segmenter, input) = (formatter::<Segmenter>(cx, this, "segment")?, args.get(0).to_string(cx)?);
    let units: Vec<u16> = input.units().iter().collect();
    let breaks: Breaks = match segmenter.granularity {
        "word" => {
            let words = WordSegmenter::new_dictionary(Default::default()).segment_utf16(&units);
            words.iter_with_word_type().map(|(end, kind)| (end, Some(kind.is_word_like()))).collect()
        }
        "sentence" => SentenceSegmenter::new(Default::default()).segment_utf16(&units).map(|end| (end, None)).collect(),
        _ => GraphemeClusterSegmenter::new().segment_utf16(&units).map(|end| (end, None)).collect(),
    };
    let (prototype, breaks) = (SEGMENTS_PROTOTYPE.get(cx), Foreign::new(cx, breaks));
    Ok(Segments::create(cx, prototype, input.into(), breaks).into())
}

impl Segments {
    /// The description of the segment at `position`, and its end.
    fn containing(&self, cx: &mut Context, position: usize) -> Option<(Value, usize)> {
        let breaks = self.breaks().share::<Breaks>();
        let next = breaks.partition_point(|&(end, _)| end <= position);
        let (&(end, is_word), start) = (breaks.get(next)?, breaks[next - 1].0);
        let text = self.input().as_string()?.slice(cx, start..end);
        let values = [text.into(), Value::integer(start as i64), self.input()];
        let segment = JsObject::from_properties(cx, &[key!("segment"), key!("index"), key!("input")], &values);
        if let Some(is_word) = is_word {
            segment.put(cx, key!("isWordLike"), is_word.into(), Attributes::DEFAULT);
        }
        Some((segment.into(), end))
    }
}

fn step(cx: &mut Context, this: Value) -> JsResult<Option<Value>> {
    let iterator = this.receiver::<SegmentIterator>(cx, "%SegmentIterator%.prototype.next")?;
    let found = iterator.segments().containing(cx, iterator.position());
    Ok(found.inspect(|&(_, end)| iterator.set_position(end)).map(|(segment, _)| segment))
}
