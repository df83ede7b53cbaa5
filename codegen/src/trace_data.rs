//! The static data that names the functions and the files of a stack trace.

use std::mem::offset_of;

use cranelift_entity::SecondaryMap;
use ingot_abi::frame::Suspension;
use ingot_abi::trace::{AwaitSite, CODE_MAP_SYMBOL, NO_FILE, Origin, Position, SourceFile, Traces};
use ingot_ir::ops::{SourceId, Terminator};

use crate::emitter::Emitter;
use crate::plan::{self, Place};
use crate::record::{Items, Record};

/// `texts` has the text of each source that the executable holds.
pub fn traces<'a>(emitter: &Emitter<'a>, texts: &SecondaryMap<SourceId, Items<'a>>) -> Record<'a> {
    let (plan, program) = (emitter.plan, &emitter.plan.unit.program);
    let text = |name, text: &str| Some((emitter.private_text(name, text), text.len()));
    let (mut files, mut numbers) = (Vec::new(), SecondaryMap::<SourceId, Option<u32>>::new());
    let (mut origins, mut awaits, mut labels) = (Vec::new(), Vec::new(), String::from("\n"));
    for (&id, number) in plan.functions.iter().zip(0..) {
        let function = &program.functions[id];
        let source = &program.sources[function.source];
        let file = source.is_file().then(|| {
            *numbers[function.source].get_or_insert_with(|| {
                let file = Record::of::<SourceFile>().slice(
                    offset_of!(SourceFile, name),
                    text("file", source.location.as_ref().unwrap_or(&source.name)),
                );
                files.push(file.slice(offset_of!(SourceFile, text), texts[function.source]));
                files.len() as u32 - 1
            })
        });
        let label = function.label.as_ref().map_or(0, |label| {
            let start = labels.len();
            labels.extend([label, "\n"]);
            start
        });
        origins.push(
            Record::of::<Origin>()
                .u32(offset_of!(Origin, file), file.unwrap_or(NO_FILE))
                .u32(offset_of!(Origin, label), label as u32)
                .nested(offset_of!(Origin, position), position(source.position(function.span.start))),
        );
        awaits.extend(function.blocks.values().filter_map(|block| match block.terminator.item {
            Terminator::Suspend { why: Suspension::Await, resume, .. } => {
                Some((number, resume.as_u32(), source.position(block.terminator.offset)))
            }
            _ => None,
        }));
    }
    awaits.sort_by_key(|&(function, resume, _)| (function, resume));
    let awaits = awaits.into_iter().map(|(function, resume, at)| {
        Record::of::<AwaitSite>()
            .u32(offset_of!(AwaitSite, function), function)
            .u32(offset_of!(AwaitSite, resume), resume)
            .nested(offset_of!(AwaitSite, position), position(at))
    });
    Record::of::<Traces>()
        .word(offset_of!(Traces, code), emitter.place(Place(CODE_MAP_SYMBOL, 0)))
        .slice(offset_of!(Traces, functions), Some((emitter.place(Place(plan::FUNCTIONS, 0)), plan.functions.len())))
        .slice(offset_of!(Traces, origins), emitter.private_array("origins", origins))
        .slice(offset_of!(Traces, labels), text("labels", &labels))
        .slice(offset_of!(Traces, files), emitter.private_array("files", files))
        .slice(offset_of!(Traces, awaits), emitter.private_array("awaits", awaits))
}

fn position<'a>(Position { line, column }: Position) -> Record<'a> {
    Record::of::<Position>().u32(offset_of!(Position, line), line).u32(offset_of!(Position, column), column)
}
