//! Loads, stores, the write barrier and inline allocation.

use std::mem::offset_of;

use ingot_abi::cells::{Array, Binding, Closure, Elements, slot_offset};
use ingot_abi::layout::HeapLayout;
use ingot_abi::mutator::{MUTATOR_SYMBOL, Mutator};
use ingot_abi::operations::{MAX_INLINE_ALLOCATION, RuntimeOp};
use ingot_abi::shape::ScalarKind;
use ingot_abi::{Header, Representation};
use ingot_ir::ssa::{Allocation, Location, Member, Rep, Value, Width};
use inkwell::IntPredicate;
use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::intrinsics::Intrinsic;
use inkwell::types::BasicTypeEnum;
use inkwell::values::{BasicValue, BasicValueEnum, InstructionValue, IntValue, PointerValue};

use super::Translator;
use crate::emitter::{Built, Emitter};
use crate::plan::Place;

const HEADER: Member = Member::word(Location::Shape, 0);
/// In bytes: about a dozen small nodes. From 256 to 1024 are about as good.
const PREFETCH_DISTANCE: usize = 384;

impl<'a> Emitter<'a> {
    /// A class is named by its rank in the module, since the ids in a location depend on the rest of the program.
    fn alias_class(&self, member: Member) -> String {
        match member.location {
            // The parts of a header are initialised together.
            Location::Immutable | Location::Shape if (member.offset as usize) < size_of::<Header>() => "header".into(),
            location => self.alias_classes.borrow_mut().insert_full(location).0.to_string(),
        }
    }

    /// Tells LLVM that accesses of different classes do not overlap.
    fn set_alias_class(&self, access: InstructionValue<'a>, class: &str) {
        let c = self.context;
        let root = c.metadata_node(&[c.metadata_string("ingot").into()]);
        let ty = c.metadata_node(&[c.metadata_string(class).into(), root.into(), self.int(0).into()]);
        let tag = c.metadata_node(&[ty.into(), ty.into(), self.int(0).into()]);
        access.set_metadata(tag, c.get_kind_id("tbaa")).expect("a node is valid metadata");
    }

    fn memory_type(&self, member: Member, rep: Rep) -> BasicTypeEnum<'a> {
        match member.width {
            Width::Word => self.type_of(rep),
            Width::Bytes { kind, .. } => self.memory_type(Member { width: Width::Scalar(kind), ..member }, rep),
            Width::Scalar(ScalarKind::Float32) => self.context.f32_type().into(),
            Width::Scalar(ScalarKind::Float64) => self.context.f64_type().into(),
            Width::Scalar(kind) => match kind.size() {
                1 => self.context.i8_type().into(),
                2 => self.context.i16_type().into(),
                4 => self.context.i32_type().into(),
                _ => self.word.into(),
            },
        }
    }

    pub(super) fn item_pointer(
        &self,
        member: Member,
        start: PointerValue<'a>,
        index: IntValue<'a>,
    ) -> PointerValue<'a> {
        match member.width {
            Width::Bytes { .. } => self.index(self.context.i8_type(), start, index),
            _ => self.index(self.memory_type(member, Rep::Integer), start, index),
        }
    }

    /// Turns a scalar in memory's order of bytes into one in the processor's, or back.
    fn in_order(&self, member: Member, value: BasicValueEnum<'a>) -> BasicValueEnum<'a> {
        let bits = match member.width {
            Width::Bytes { kind, is_big_endian: true } => match kind.size() {
                1 => return value,
                2 => self.context.i16_type(),
                4 => self.context.i32_type(),
                _ => self.word,
            },
            _ => return value,
        };
        let swapped = self.intrinsic("llvm.bswap", &[self.builder.build_bit_cast(value, bits, "").built()]);
        self.builder.build_bit_cast(swapped, value.get_type(), "").built()
    }

    fn describe_access(&self, access: InstructionValue<'a>, member: Member, class: &str) {
        self.set_alias_class(access, class);
        if let Width::Bytes { .. } = member.width {
            access.set_alignment(1).expect("a load or a store has an alignment");
        }
    }

    pub(super) fn load_member(&self, member: Member, pointer: PointerValue<'a>, rep: Rep) -> BasicValueEnum<'a> {
        self.load_tagged_as(&self.alias_class(member), member, pointer, rep)
    }

    pub(super) fn load_tagged_as(
        &self,
        class: &str,
        member: Member,
        pointer: PointerValue<'a>,
        rep: Rep,
    ) -> BasicValueEnum<'a> {
        let loaded = self.builder.build_load(self.memory_type(member, rep), pointer, "").built();
        self.describe_access(loaded.as_instruction_value().expect("a load is an instruction"), member, class);
        let loaded = self.in_order(member, loaded);
        match (member.width, loaded) {
            (Width::Word, _) => loaded,
            (_, BasicValueEnum::FloatValue(number)) => {
                self.builder.build_float_cast(number, self.context.f64_type(), "").built().into()
            }
            (Width::Scalar(kind) | Width::Bytes { kind, .. }, _) => {
                let signed = matches!(kind, ScalarKind::Int8 | ScalarKind::Int16 | ScalarKind::Int32);
                self.widen(loaded.into_int_value(), signed).into()
            }
        }
    }

    pub(super) fn store_member(&self, member: Member, pointer: PointerValue<'a>, value: BasicValueEnum<'a>) {
        let stored = match (member.width, self.memory_type(member, Rep::Integer)) {
            (Width::Word, _) => value,
            (_, BasicTypeEnum::FloatType(ty)) => {
                self.builder.build_float_cast(value.into_float_value(), ty, "").built().into()
            }
            (_, ty) => self.builder.build_int_cast(value.into_int_value(), ty.into_int_type(), "").built().into(),
        };
        self.describe_access(self.store(pointer, self.in_order(member, stored)), member, &self.alias_class(member));
    }

    /// A field of the [`Mutator`].
    pub(super) fn load_mutator(&self, offset: usize) -> IntValue<'a> {
        self.load_tagged_as("mutator", HEADER, self.place(Place(MUTATOR_SYMBOL, offset)), Rep::Integer).into_int_value()
    }

    /// Takes `size` bytes of the nursery.
    fn bump(&self, size: usize) -> IntValue<'a> {
        let (mut merge, refill) = (self.merge(), self.new_block());
        let top = self.load_mutator(offset_of!(Mutator, top));
        let end = self.add(top, size as u64);
        end.set_name("bump");
        self.expect(self.compare(IntPredicate::ULE, end, self.load_mutator(offset_of!(Mutator, limit))), refill);
        self.set_alias_class(self.store(self.place(Place(MUTATOR_SYMBOL, offset_of!(Mutator, top))), end), "mutator");
        merge.give(top);
        self.enter(refill);
        let fresh = self.call(self.preserving(RuntimeOp::Allocate), &[self.int(size as u64).into()]);
        merge.finish(self.to_address(fresh.into_pointer_value())).into_int_value()
    }
}

impl<'a> Translator<'_, 'a> {
    /// The address that `place`, a base or a base and an index, stands for.
    pub(super) fn member_pointer(&self, member: Member, place: &[Value]) -> PointerValue<'a> {
        let start = self.offset(self.pointer_of(place[0]), member.offset as usize);
        place.get(1).map_or(start, |&index| self.item_pointer(member, start, self.int_of(index)))
    }

    pub(super) fn prefetch_ahead(&self, cell: Value) {
        let ahead = self.offset(self.pointer_of(cell), PREFETCH_DISTANCE);
        let prefetch = Intrinsic::find("llvm.prefetch")
            .and_then(|found| found.get_declaration(&self.module, &[ahead.get_type().into()]));
        let [to_read, into_every_cache, as_data] = [0, 3, 1].map(|flag| self.int32(flag).into());
        self.call_site(prefetch.expect("LLVM has this intrinsic"), &[ahead.into(), to_read, into_every_cache, as_data]);
    }

    /// `is_new` is whether `stored` has just been allocated.
    pub(super) fn barrier(
        &self,
        holder: IntValue<'a>,
        stored: IntValue<'a>,
        is_new: bool,
        slot: impl FnOnce() -> PointerValue<'a>,
    ) {
        let (watched, young, done) = (self.new_block(), self.new_block(), self.new_block());
        // A new cell mostly goes into another.
        if is_new {
            self.biased_branch(self.has_flags(holder, Header::BARRIER), watched, done, false);
            self.enter(watched);
        } else {
            let cell = self.new_block();
            self.branch(self.has_flags(holder, Header::BARRIER), cell, done);
            self.enter(cell);
            self.branch(self.is_pointer(stored), watched, done);
            self.enter(watched);
        }
        self.biased_branch(self.has_flags(stored, Header::OLD), done, young, true);
        self.enter(young);
        self.call(self.preserving(RuntimeOp::Remember), &[holder.into(), slot().into()]);
        self.jump(done);
        self.enter(done);
    }

    /// Translates the allocations that `insts` starts with, under one limit check, and returns how many they were.
    pub(super) fn allocate(&mut self, insts: &[Value]) -> usize {
        let mut cells = Vec::new();
        let mut total = 0;
        for (&value, allocation) in insts.iter().map_while(|value| Some(value).zip(self.body.as_allocation(*value))) {
            let size = self.cell_size(value, allocation);
            if total + size > MAX_INLINE_ALLOCATION {
                break;
            }
            cells.push((value, allocation, total));
            total += size;
        }
        assert!(!cells.is_empty(), "the optimizer leaves large cells to the runtime");
        let start = self.bump(total);
        for &(value, allocation, offset) in &cells {
            let cell = self.opaque(self.add(start, offset as u64));
            self.values[value] = Some(cell.into());
            let pointer = self.to_pointer(cell);
            let initialize =
                |member: Member, value| self.store_member(member, self.offset(pointer, member.offset as usize), value);
            initialize(HEADER, self.int(Header::word(allocation.shape(), allocation.flags())).into());
            let args = &self.body.insts[value].args;
            for (index, &arg) in args.iter().enumerate() {
                initialize(allocation.member(index, &self.plan.unit.shapes), self.value(arg));
            }
            if allocation == Allocation::Store(Representation::Tagged) {
                for index in args.len() - 1..self.capacity(value) {
                    initialize(
                        Member::elements(Representation::Tagged).item(index),
                        self.immediate(ingot_abi::Value::HOLE).into(),
                    );
                }
            }
        }
        cells.len()
    }

    /// Hides where `address` came from. Otherwise LLVM may keep only the address of one cell across a
    /// call, which pins only that cell, and compute the address of its neighbour again after that has moved.
    fn opaque(&self, address: IntValue<'a>) -> IntValue<'a> {
        let word = address.get_type();
        let signature = word.fn_type(&[word.into()], false);
        let identity =
            self.context.create_inline_asm(signature, String::new(), "=r,0".into(), false, false, None, false);
        let site = self.builder.build_indirect_call(signature, identity, &[address.into()], "").built();
        // With `memory(none)`, it is in the way of no load or store.
        for name in ["memory", "nounwind", "willreturn"] {
            let attribute = self.context.create_enum_attribute(Attribute::get_named_enum_kind_id(name), 0);
            site.add_attribute(AttributeLoc::Function, attribute);
        }
        site.try_as_basic_value().unwrap_basic().into_int_value()
    }

    fn capacity(&self, store: Value) -> usize {
        self.body.as_integer(self.body.insts[store].args[0]).expect("an inline store has a constant capacity") as usize
    }

    fn cell_size(&self, value: Value, allocation: Allocation) -> usize {
        match allocation {
            Allocation::Object(shape) | Allocation::Unfinished(shape) => {
                slot_offset(self.plan.unit.shapes[shape].capacity as usize)
            }
            Allocation::Array(_) => Array::LAYOUT.size,
            Allocation::Store(_) => Elements::LAYOUT.size_with_tail(self.capacity(value)),
            Allocation::Closure(function) => {
                Closure::LAYOUT.size_with_tail(self.plan.unit.program.functions[function].captures as usize)
            }
            Allocation::Binding => Binding::LAYOUT.size,
        }
    }
}
