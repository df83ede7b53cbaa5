//! The sets that `\p{…}` names. Only [`unicode_properties`] reaches the tables.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use icu_properties::props::{BasicEmoji, EmojiModifier, GeneralCategory, GeneralCategoryGroup, Script};
use icu_properties::script::ScriptWithExtensions;
use icu_properties::{CodePointMapData, CodePointSetData, EmojiSetData, PropertyParser};

use crate::{CharSet, ClassSet};

/// Resolves the text between the braces of a property escape.
pub type PropertyLookup = fn(&str) -> Option<ClassSet>;

static EMOJI_SEQUENCES: &str = include_str!(concat!(env!("OUT_DIR"), "/emoji_sequences.txt"));

/// The [`PropertyLookup`] that knows every property of ECMAScript.
pub fn unicode_properties(expression: &str) -> Option<ClassSet> {
    let chars = match expression.split_once('=') {
        Some(("General_Category" | "gc", value)) => general_category(value)?,
        Some(("Script" | "sc", value)) => {
            CodePointMapData::<Script>::new().iter_ranges_for_value(script(value)?).collect()
        }
        Some(("Script_Extensions" | "scx", value)) => {
            ScriptWithExtensions::new().get_script_extensions_ranges(script(value)?).collect()
        }
        Some(_) => return None,
        None => match general_category(expression).or_else(|| binary_property(expression)) {
            Some(chars) => chars,
            None => return property_of_strings(expression),
        },
    };
    Some(chars.into())
}

fn general_category(name: &str) -> Option<CharSet> {
    let group = PropertyParser::<GeneralCategoryGroup>::new().get_strict(name)?;
    // Listing the ranges takes half a millisecond, and programs that use one category tend to use many.
    static RANGES: LazyLock<Vec<(RangeInclusive<u32>, GeneralCategory)>> = LazyLock::new(|| {
        CodePointMapData::<GeneralCategory>::new().iter_ranges().map(|found| (found.range, found.value)).collect()
    });
    Some(RANGES.iter().filter(|&&(_, category)| group.contains(category)).map(|(range, _)| range.clone()).collect())
}

fn script(name: &str) -> Option<Script> {
    // ICU also names ISO 15924 scripts that no character has.
    let is_used = |&script: &Script| CodePointMapData::<Script>::new().iter_ranges_for_value(script).next().is_some();
    PropertyParser::<Script>::new().get_strict(name).filter(is_used)
}

fn binary_property(name: &str) -> Option<CharSet> {
    match name {
        "Any" => Some(CharSet::all()),
        "ASCII" => Some(CharSet::new(&[(0, 0x7F)])),
        "Assigned" => Some(general_category("Unassigned")?.complement()),
        "space" | "WSpace" => binary_property("White_Space"),
        _ => Some(CodePointSetData::new_for_ecma262(name.as_bytes())?.iter_ranges().collect()),
    }
}

fn property_of_strings(name: &str) -> Option<ClassSet> {
    let mut set = ClassSet::default();
    let is_wanted = |property| name == property || name == "RGI_Emoji";
    for sequence in EMOJI_SEQUENCES.lines().filter(|sequence| is_wanted(sequence_property(sequence))) {
        set.insert_string(sequence.chars().map(u32::from).collect());
    }
    if is_wanted("Basic_Emoji") {
        let basic = EmojiSetData::new::<BasicEmoji>().static_to_owned();
        set.chars = basic.as_code_point_inversion_list_string_list()?.code_points().iter_ranges().collect();
    }
    set.may_contain_strings.then_some(set)
}

/// The property that an emoji of several characters belongs to, which its form tells.
fn sequence_property(sequence: &str) -> &'static str {
    match sequence.chars().next_back() {
        _ if sequence.contains('\u{200D}') => "RGI_Emoji_ZWJ_Sequence",
        Some('\u{20E3}') => "Emoji_Keycap_Sequence",
        Some('\u{E007F}') => "RGI_Emoji_Tag_Sequence",
        Some('\u{1F1E6}'..='\u{1F1FF}') => "RGI_Emoji_Flag_Sequence",
        Some(last) if CodePointSetData::new::<EmojiModifier>().contains(last) => "RGI_Emoji_Modifier_Sequence",
        _ => "Basic_Emoji",
    }
}
