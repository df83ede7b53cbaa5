//! The static data of a program, and its `main`.

use std::mem::offset_of;

use cranelift_entity::SecondaryMap;
use ingot_abi::cells::{Latin1Str, PRIVATE_NAME, Str, Symbol, Utf16Str};
use ingot_abi::cpu::REQUIRE_LEVEL_SYMBOL;
use ingot_abi::description::{FunctionInfo, TypedShape};
use ingot_abi::frame::{BASELINE_ENTRY_SYMBOL, Code, Signature};
use ingot_abi::layout::HeapLayout;
use ingot_abi::program::{Assumption, EmbeddedFile, Program, PropertyCache, START_SYMBOL, StaticShape};
use ingot_abi::{Header, ShapeId, Value};
use ingot_ir::ops::{self, Constant, Contents, FunctionId, SourceId, StaticShapeId};
use ingot_ir::shape_id;
use ingot_ir::ssa::Entry;
use inkwell::values::PointerValue;

use crate::emitter::Emitter;
use crate::plan::{self, Place};
use crate::record::{Items, Record};
use crate::{regex, trace_data};

const STATIC_FLAGS: u8 = Header::STATIC | Header::OLD;

pub fn define(emitter: &Emitter) {
    let unit = emitter.plan.unit;
    let source = &unit.program;
    let shared = |symbol, length| (length > 0).then(|| (emitter.place(Place(symbol, 0)), length));

    let strings = strings(emitter);
    let private_names = source.private_names.values().map(|&description| {
        Record::of::<Symbol>()
            .u64(0, Header::word(ShapeId::SYMBOL, STATIC_FLAGS))
            .word(Symbol::DESCRIPTION.offset, emitter.constant(Constant::String(description)))
            .u32(Symbol::KIND.offset, PRIVATE_NAME)
    });
    emitter.define_shared(plan::PRIVATE_NAMES, private_names.collect(), false);
    let slots = source.slots.values().map(|_| Record::of::<Value>().u64(0, Value::HOLE.bits()));
    emitter.define_shared(plan::SLOTS, slots.collect(), false);
    emitter.define_shared(plan::CACHES, Record::zeroed(emitter.plan.caches * size_of::<PropertyCache>()), false);
    let texts = source_texts(emitter);
    let functions = emitter.plan.functions.iter().map(|&id| function_info(emitter, id, &texts));
    emitter.define_shared(plan::FUNCTIONS, functions.collect(), true);
    let assumptions = unit.assumptions.values().map(|found| assumption(emitter, found));
    emitter.define_shared(plan::ASSUMPTIONS, assumptions.collect(), false);

    let shapes = emitter.private_array("shapes", unit.shapes.keys().map(|id| static_shape(emitter, id)));
    let program = Record::of::<Program>()
        .word(offset_of!(Program, main), emitter.place(emitter.plan.function_info(ops::Program::MAIN)))
        .slice(offset_of!(Program, strings), strings)
        .slice(offset_of!(Program, slots), shared(plan::SLOTS, source.slots.len()))
        .slice(offset_of!(Program, shapes), shapes)
        .slice(offset_of!(Program, caches), shared(plan::CACHES, emitter.plan.caches))
        .slice(offset_of!(Program, assumptions), shared(plan::ASSUMPTIONS, unit.assumptions.len()))
        .slice(offset_of!(Program, parts), parts(emitter))
        .nested(offset_of!(Program, traces), trace_data::traces(emitter, &texts))
        .slice(offset_of!(Program, files), files(emitter, &texts))
        .slice(offset_of!(Program, patterns), regex::table(emitter))
        .byte(offset_of!(Program, expose_home_object), source.expose_home_object);
    main(emitter, emitter.private_constant("program", program));
}

/// Defines the strings, and returns the list of them.
fn strings<'a>(emitter: &Emitter<'a>) -> Items<'a> {
    let all = &emitter.plan.unit.program.strings;
    let own = || all.iter().filter(|&(id, _)| emitter.plan.string(id).0 == plan::STRINGS);
    let cells = own().map(|(_, units)| {
        let (shape, layout, bytes): (_, _, Vec<u8>) = if plan::is_latin1(units) {
            (ShapeId::LATIN1, Latin1Str::LAYOUT, units.iter().map(|&unit| unit as u8).collect())
        } else {
            (ShapeId::UTF16, Utf16Str::LAYOUT, units.iter().flat_map(|unit| unit.to_le_bytes()).collect())
        };
        Record::zeroed(layout.size_with_tail(units.len()))
            .u64(0, Header::word(shape, STATIC_FLAGS | Header::INTERNED))
            .u32(Str::LENGTH.offset, units.len() as u32)
            .bytes(layout.size, &bytes)
    });
    emitter.define_shared(plan::STRINGS, cells.collect(), false);
    emitter.private_array("string_list", own().map(|(id, _)| address(emitter, emitter.plan.string(id))))
}

fn address<'a>(emitter: &Emitter<'a>, place: Place) -> Record<'a> {
    Record::of::<usize>().word(0, emitter.place(place))
}

fn parts<'a>(emitter: &Emitter<'a>) -> Items<'a> {
    let symbols = emitter.plan.unit.program.parts.iter();
    emitter.private_array("parts", symbols.map(|symbol| address(emitter, Place(symbol, 0))))
}

fn files<'a>(emitter: &Emitter<'a>, texts: &SecondaryMap<SourceId, Items<'a>>) -> Items<'a> {
    let program = &emitter.plan.unit.program;
    let files = program.files.iter().map(|(path, contents)| {
        let contents = match contents {
            &Contents::Source(source) => texts[source],
            Contents::Bytes(bytes) => {
                Some((emitter.private_constant("file", Record::zeroed(bytes.len()).bytes(0, bytes)), bytes.len()))
            }
        };
        Record::of::<EmbeddedFile>()
            .slice(offset_of!(EmbeddedFile, path), Some((emitter.private_text("path", path), path.len())))
            .slice(offset_of!(EmbeddedFile, contents), contents)
    });
    emitter.private_array("files", files)
}

fn typed_shape<'a>(emitter: &Emitter<'a>, id: StaticShapeId) -> Record<'a> {
    let globals = emitter.shape_globals(id);
    Record::of::<TypedShape>()
        .word(offset_of!(TypedShape, keys), globals.keys)
        .word(offset_of!(TypedShape, raw_f64_mask), globals.raw_f64_mask)
        .word(offset_of!(TypedShape, pointer_mask), globals.pointer_mask)
}

fn static_shape<'a>(emitter: &Emitter<'a>, id: StaticShapeId) -> Record<'a> {
    let shape = &emitter.plan.unit.shapes[id];
    Record::of::<StaticShape>()
        .nested(offset_of!(StaticShape, typed), typed_shape(emitter, id))
        .word(offset_of!(StaticShape, constant_mask), emitter.mask(id, "constant", |slot| slot.constant.is_some()))
        .u32(offset_of!(StaticShape, parent), shape.parent.map_or(ShapeId::NONE, shape_id).0)
        .byte(offset_of!(StaticShape, is_instance), shape.constructor.is_some())
}

fn assumption<'a>(emitter: &Emitter<'a>, assumption: &ingot_ir::Assumption) -> Record<'a> {
    let string = |id| emitter.constant(Constant::String(id));
    let info = |id| emitter.place(emitter.plan.function_info(id));
    Record::of::<Assumption>()
        .u32(offset_of!(Assumption, kind), assumption.kind as u32)
        .u32(offset_of!(Assumption, shape), assumption.shape.0)
        .optional(offset_of!(Assumption, key), assumption.key.map(string))
        .optional(offset_of!(Assumption, member), assumption.member.map(string))
        .optional(offset_of!(Assumption, function), assumption.function.map(info))
}

/// The text of each source that `toString` and the report of an uncaught exception can show.
fn source_texts<'a>(emitter: &Emitter<'a>) -> SecondaryMap<SourceId, Items<'a>> {
    let (plan, program) = (emitter.plan, &emitter.plan.unit.program);
    let mut texts = SecondaryMap::<SourceId, Items>::new();
    for id in plan.functions.iter().map(|&id| program.functions[id].source) {
        let source = &program.sources[id];
        if source.is_file() && !source.is_library && !plan.options.strip_source {
            texts[id].get_or_insert_with(|| (emitter.private_text("source", &source.text), source.text.len()));
        }
    }
    texts
}

fn function_info<'a>(emitter: &Emitter<'a>, id: FunctionId, texts: &SecondaryMap<SourceId, Items<'a>>) -> Record<'a> {
    let (plan, program) = (emitter.plan, &emitter.plan.unit.program);
    let function = &program.functions[id];
    let code = |symbol: &str, ty| emitter.function(symbol, ty).as_global_value().as_pointer_value();
    let entry = if plan.has_body(id, Entry::Direct) { plan.entry_symbol(id) } else { BASELINE_ENTRY_SYMBOL.to_owned() };
    let baseline = code(&plan.baseline_symbol(id), emitter.body_type());
    let body = if plan.has_body(id, Entry::Coroutine) {
        code(&plan.body_symbol(id, Entry::Coroutine), emitter.body_type())
    } else {
        baseline
    };
    let text = texts[function.source].map(|(text, _)| {
        // SAFETY: one index suits a byte type.
        unsafe { text.const_gep(emitter.context.i8_type(), &[emitter.int(function.span.start.into())]) }
    });
    let signature = Record::of::<Signature>()
        .u32(offset_of!(Signature, parameters), function.signature.parameters)
        .byte(offset_of!(Signature, kind), function.signature.kind as u8)
        .byte(offset_of!(Signature, strict), function.signature.strict)
        .byte(offset_of!(Signature, rest), function.signature.rest)
        .byte(offset_of!(Signature, arguments), function.signature.arguments);
    let instance = function.instance.map(|shape| emitter.private_constant("instance", typed_shape(emitter, shape)));
    Record::of::<FunctionInfo>()
        .word(offset_of!(FunctionInfo, code) + offset_of!(Code, entry), code(&entry, emitter.entry_type()))
        .word(offset_of!(FunctionInfo, baseline), baseline)
        .word(offset_of!(FunctionInfo, body), body)
        .word(offset_of!(FunctionInfo, name), emitter.constant(Constant::String(function.name)))
        .optional(offset_of!(FunctionInfo, source), text)
        .optional(offset_of!(FunctionInfo, instance), instance)
        .nested(offset_of!(FunctionInfo, signature), signature)
        .u32(offset_of!(FunctionInfo, source_length), text.map_or(0, |_| function.span.len() as u32))
        .u32(offset_of!(FunctionInfo, frame_size), function.registers)
        .u32(offset_of!(FunctionInfo, length), function.length)
        .u32(offset_of!(FunctionInfo, home_capture), function.home_capture.unwrap_or(u32::MAX))
}

fn main<'a>(emitter: &Emitter<'a>, program: PointerValue<'a>) {
    let (int, pointer) = (emitter.context.i32_type(), emitter.pointer.into());
    let start = emitter.function(START_SYMBOL, int.fn_type(&[int.into(), pointer, pointer], false));
    let main = emitter.function("main", int.fn_type(&[int.into(), pointer], false));
    emitter.begin(main);
    if let Some(level) = emitter.plan.target.uncommon_level() {
        let require = emitter.function(REQUIRE_LEVEL_SYMBOL, emitter.context.void_type().fn_type(&[int.into()], false));
        emitter.call_site(require, &[emitter.int32(level).into()]);
    }
    let args: Vec<_> = main.get_param_iter().map(Into::into).chain([program.into()]).collect();
    emitter.finish(emitter.call(start, &args));
}
