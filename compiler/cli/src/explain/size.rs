//! Which files, packages and parts of the runtime take the bytes of an executable, by its symbols.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;

use anyhow::Result;
use ingot_ir::ops::{Program, Source};
use object::read::elf::ElfFile64;
use object::{Endianness, Object, ObjectSection, ObjectSegment, ObjectSymbol};
use serde_json::json;

use super::package_of;
use crate::{Format, Job, Linker, Session, Size, Symbols};

/// Smaller rows are shown as one, but for the largest of the program's own files.
const LEAST_SHARE: f64 = 0.002;

pub fn size(job: &Job, session: &Session, out: &mut dyn Write) -> Result<()> {
    let job = Job { linker: Linker { symbols: Symbols::Names, ..job.linker.clone() }, ..job.clone() };
    job.linker.check_target()?;
    let unit = job.optimize(session, job.lower(session)?);
    let scratch = tempfile::tempdir()?;
    let executable = scratch.path().join("program");
    job.link(session, &job.generate(session, &unit)?, &executable)?;
    let (total, rows) = attribute(&std::fs::read(executable)?, &unit.program, job.strip_source)?;

    let mut rows: Vec<_> = rows.into_iter().collect();
    rows.sort_by_key(|&(_, bytes)| std::cmp::Reverse(bytes));
    if session.reporter.format == Format::Json {
        return Ok(rows.iter().try_for_each(|((kind, name), bytes)| {
            writeln!(out, "{}", json!({ "kind": kind, "name": name, "bytes": bytes }))
        })?);
    }
    let share = |bytes: u64| bytes as f64 / total as f64;
    let mut row = |bytes, kind: &str, name: &str| {
        writeln!(out, "{:>10} {:5.1}%  {kind:8} {name}", Size(bytes), share(bytes) * 100.0)
    };
    let own = rows.iter().find(|((kind, _), _)| *kind == "file");
    let (large, small): (Vec<_>, Vec<_>) =
        rows.iter().partition(|&row| share(row.1) >= LEAST_SHARE || Some(row) == own);
    large.iter().try_for_each(|((kind, name), bytes)| row(*bytes, kind, name))?;
    row(small.iter().map(|(_, bytes)| bytes).sum(), "", &format!("{} smaller ones", small.len()))?;
    Ok(row(total, "", "in all")?)
}

type Owner = (&'static str, String);

/// The bytes that are loaded from the file, and whose they are.
fn attribute(executable: &[u8], program: &Program, strip_source: bool) -> Result<(u64, BTreeMap<Owner, u64>)> {
    let file = ElfFile64::<Endianness>::parse(executable)?;
    let total: u64 = file.segments().map(|segment| segment.file_range().1).sum();
    let (mut rows, mut addresses, mut sources) = (BTreeMap::new(), BTreeSet::new(), BTreeSet::new());
    for symbol in file.symbols() {
        let section = symbol.section_index().and_then(|index| file.section_by_index(index).ok());
        let is_in_file = section.is_some_and(|section| section.file_range().is_some());
        if !is_in_file || symbol.size() == 0 || !addresses.insert(symbol.address()) {
            continue;
        }
        let name = symbol.name()?;
        let source = ingot_codegen::function_of_symbol(name).map(|id| program.functions[id].source);
        sources.extend(source);
        let owner = source.map_or_else(|| owner_of_symbol(name), |source| owner_of_source(&program.sources[source]));
        *rows.entry(owner).or_default() += symbol.size();
    }
    let texts =
        sources.into_iter().map(|id| &program.sources[id]).filter(|source| source.is_file() && !source.is_library);
    if !strip_source {
        rows.insert(
            ("data", "source text (see --strip-source)".into()),
            texts.map(|source| source.text.len() as u64).sum(),
        );
    }
    let rest = total.saturating_sub(rows.values().sum());
    rows.insert(("data", "without a name: tables, messages, embedded files, the map for stack traces".into()), rest);
    Ok((total, rows))
}

fn owner_of_source(source: &Source) -> Owner {
    match package_of(&source.name) {
        Some(package) => ("package", package.to_owned()),
        None => (if source.is_library { "builtin" } else { "file" }, source.name.clone()),
    }
}

fn owner_of_symbol(symbol: &str) -> Owner {
    if symbol.starts_with(ingot_codegen::PATTERN_PREFIX) {
        return ("code", "regular expressions".to_owned());
    }
    if let Some(table) = symbol.strip_prefix("ingot.") {
        return ("data", table.replace('_', " "));
    }
    let Ok(demangled) = rustc_demangle::try_demangle(symbol) else {
        return ("runtime", if symbol.starts_with("ingot_") { "core" } else { "C code" }.to_owned());
    };
    let path = format!("{demangled:#}");
    let mut words =
        path.split(|character: char| !character.is_alphanumeric() && character != '_').filter(|word| !word.is_empty());
    // Generic code of the standard library is charged to the crate of the runtime that it is made for.
    let mut own =
        words.clone().skip_while(|word| !word.starts_with("ingot_")).map(|word| word.trim_start_matches("ingot_"));
    match (own.next(), own.next()) {
        (Some(name @ ("abi" | "core" | "heap")), _) => ("runtime", name.to_owned()),
        (Some(name), module) => ("builtin", format!("{name}::{}", module.unwrap_or_default())),
        (None, _) => ("crate", words.next().unwrap_or_default().to_owned()),
    }
}
