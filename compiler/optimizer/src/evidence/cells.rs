//! Reading and writing the abstract heap, and what follows when an object escapes.

use ingot_ir::ops::{Key, SlotId};
use smallvec::SmallVec;

use super::Analysis;
use super::natives::scalar_type;
use super::objects::{Cell, CellId, Field, Growth, Object, ObjectId, Origin};
use super::types::Type;

impl Analysis<'_> {
    pub(super) fn new_cell(&mut self) -> CellId {
        self.evidence.cells.push(Cell::default())
    }

    pub(super) fn join(&mut self, a: Type, b: Type) -> Type {
        self.evidence.sets.join(a, b)
    }

    pub(super) fn read(&mut self, cell: CellId) -> Type {
        if self.evidence.cells[cell].readers.last() != Some(&self.site.0) && self.reads.insert((cell, self.site.0)) {
            self.evidence.cells[cell].readers.push(self.site.0);
        }
        self.evidence.ty(cell)
    }

    pub(super) fn write(&mut self, cell: CellId, ty: Type) {
        self.write_exactly(cell, ty.settled());
    }

    pub(super) fn write_exactly(&mut self, cell: CellId, ty: Type) {
        let old = self.evidence.ty(cell);
        let new = self.join(old, ty);
        if self.evidence.cells[cell].escapes && ty.objects != old.objects {
            self.escape(ty);
        }
        if new == old {
            return;
        }
        let data = &mut self.evidence.cells[cell];
        data.ty = new;
        self.writes.extend(data.forwards.iter().map(|&target| (target, new)));
        for index in 0..data.readers.len() {
            self.enqueue(self.evidence.cells[cell].readers[index]);
        }
    }

    pub(super) fn forward(&mut self, from: CellId, to: CellId) {
        let source = &mut self.evidence.cells[from];
        source.forwards.push(to);
        self.writes.push((to, source.ty));
    }

    /// Finishes what writes and escapes have left to do, so that neither recurses.
    pub(super) fn propagate(&mut self) {
        loop {
            if let Some((cell, ty)) = self.writes.pop() {
                self.write(cell, ty);
            } else if let Some(object) = self.evidence.sets.dropped.get_mut().pop() {
                self.escape_object(object);
            } else {
                return;
            }
        }
    }

    pub(super) fn slot(&mut self, slot: SlotId) -> CellId {
        self.evidence.slots[slot].unwrap_or_else(|| {
            let cell = self.new_cell();
            let declared = &self.input.program.slots[slot];
            if declared.exposed {
                self.escape_cell(cell);
                if !declared.constant {
                    self.write(cell, Type::UNKNOWN);
                }
            }
            *self.evidence.slots[slot].insert(cell)
        })
    }

    pub(super) fn object(&mut self, origin: Origin) -> ObjectId {
        if let Some(object) = self.evidence.find(origin) {
            return object;
        }
        let [contents, keys, parent, field_count] = [(); 4].map(|()| self.new_cell());
        let (fields, positions, steps, growth) = Default::default();
        let data = Object {
            origin,
            fields,
            contents,
            keys,
            positions,
            parent,
            field_count,
            steps,
            growth,
            escaped: false,
            unstable: false,
        };
        let object = self.evidence.objects.push(data);
        self.evidence.by_origin.insert(origin, object);
        match origin {
            Origin::TypedArray(kind) => self.write(contents, scalar_type(kind)),
            Origin::Instance(function) => {
                let prototype = self.prototype_cell(function);
                self.forward(prototype, parent);
            }
            _ if origin.is_array() => self.forward(keys, contents),
            _ => {}
        }
        object
    }

    pub(super) fn type_of(&mut self, origin: Origin) -> Type {
        let object = self.object(origin);
        self.evidence.sets.of(&[object])
    }

    /// The cell that holds the `prototype` property of a function.
    pub(super) fn prototype_cell(&mut self, function: ingot_ir::ops::FunctionId) -> CellId {
        let closure = self.object(Origin::Closure(function));
        let cell = self.evidence.objects[closure].keys;
        let original = self.type_of(Origin::Prototype(function));
        self.write(cell, original);
        cell
    }

    pub(super) fn note_growth(&mut self, arrays: Type, growth: Growth) {
        for (array, _) in self.members(arrays) {
            self.evidence.objects[array].growth |= growth;
        }
    }

    pub(super) fn members(&self, ty: Type) -> SmallVec<[(ObjectId, Origin); 4]> {
        self.evidence.origins(ty).collect()
    }

    /// The field, which need not exist yet.
    pub(super) fn field(&mut self, object: ObjectId, key: Key) -> Field {
        if let Some(&field) = self.evidence.objects[object].fields.get(&key) {
            return field;
        }
        let field = Field { cell: self.new_cell(), initial: false, assigned: false, tag: None, missing: false };
        self.evidence.objects[object].fields.insert(key, field);
        field
    }

    pub(super) fn write_field(&mut self, object: ObjectId, key: Key, ty: Type, initial: bool) {
        let before = self.field(object, key);
        let data = &mut self.evidence.objects[object];
        let field = &mut data.fields[&key];
        *if initial { &mut field.initial } else { &mut field.assigned } = true;
        if !initial && before.tag.is_some() && !before.assigned {
            self.evidence.cells[before.cell].readers.clone().into_iter().for_each(|reader| self.enqueue(reader));
        } else if !before.initial && !before.assigned {
            if data.escaped {
                self.expose_field(key, before.cell);
            }
            for cell in [self.evidence.objects[object].field_count, before.cell] {
                self.evidence.cells[cell].readers.clone().into_iter().for_each(|reader| self.enqueue(reader));
            }
        }
        self.write(before.cell, ty);
    }

    /// The fields that the object has or gets.
    pub(super) fn present_fields(&mut self, object: ObjectId) -> Vec<(Key, CellId)> {
        self.read(self.evidence.objects[object].field_count);
        self.fields_so_far(object)
    }

    fn fields_so_far(&self, object: ObjectId) -> Vec<(Key, CellId)> {
        let fields = self.evidence.objects[object].fields.iter();
        fields.filter(|(_, field)| field.initial || field.assigned).map(|(&key, field)| (key, field.cell)).collect()
    }

    pub(super) fn unknown_read(&mut self, key: Key) -> CellId {
        let cells = &mut self.evidence.cells;
        *self.unknown_reads.entry(key).or_insert_with(|| cells.push(Cell::default()))
    }

    pub(super) fn unknown_write(&mut self, key: Key) -> CellId {
        let cells = &mut self.evidence.cells;
        *self
            .evidence
            .unknown_writes
            .entry(key)
            .or_insert_with(|| cells.push(Cell { escapes: true, ..Cell::default() }))
    }

    pub(super) fn escape(&mut self, ty: Type) {
        let members = self.evidence.sets.members(ty);
        self.evidence
            .sets
            .dropped
            .get_mut()
            .extend(members.iter().filter(|&&object| !self.evidence.objects[object].escaped));
    }

    pub(super) fn escape_cell(&mut self, cell: CellId) {
        self.evidence.cells[cell].escapes = true;
        self.escape(self.evidence.ty(cell));
    }

    /// Unknown receivers with this key can now be the field's object.
    fn expose_field(&mut self, key: Key, cell: CellId) {
        let (read, written) = (self.unknown_read(key), self.unknown_write(key));
        self.forward(cell, read);
        self.forward(written, cell);
        self.escape_cell(cell);
    }

    fn escape_object(&mut self, object: ObjectId) {
        let data = &mut self.evidence.objects[object];
        if std::mem::replace(&mut data.escaped, true)
            || matches!(data.origin, Origin::TypedArray(_) | Origin::Native(_))
        {
            return;
        }
        let (origin, contents, keys, parent) = (data.origin, data.contents, data.keys, data.parent);
        for cell in [contents, keys, parent] {
            self.escape_cell(cell);
        }
        for (key, cell) in self.fields_so_far(object) {
            self.expose_field(key, cell);
        }
        match origin {
            Origin::Closure(function) | Origin::Getter(function) | Origin::Setter(function) => {
                self.call_from_unknown(function)
            }
            Origin::Map(_) | Origin::Set(_) | Origin::Binding(_) => {
                self.write(contents, Type::UNKNOWN);
                self.write(keys, Type::UNKNOWN);
            }
            _ if origin.is_array() => self.write(keys, Type::UNKNOWN),
            _ => {}
        }
    }
}
