//! One LLVM module under construction, with the small vocabulary that both kinds of body use.
//!
//! Values and addresses are `i64`s, and become pointers only to be accessed.

use std::cell::{Cell, RefCell};
use std::mem::offset_of;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use ingot_abi::description::KeyList;
use ingot_abi::operations::{Effects, RuntimeOp, Type};
use ingot_abi::{Representation, Value};
use ingot_ir::ops::{Constant, StaticShapeId};
use ingot_ir::ssa::Location;
use ingot_ir::{ShapeSlot, shape_id};
use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::basic_block::BasicBlock;
use inkwell::builder::{Builder, BuilderError};
use inkwell::context::Context;
use inkwell::module::{Linkage, Module};
use inkwell::types::{BasicMetadataTypeEnum, BasicType, BasicTypeEnum, FunctionType, IntType, PointerType};
use inkwell::values::{
    BasicMetadataValueEnum, BasicValue, BasicValueEnum, CallSiteValue, FunctionValue, GlobalValue, InstructionValue,
    IntValue, PointerValue, UnnamedAddress,
};
use inkwell::{AddressSpace, GlobalVisibility, IntPredicate};

use crate::code_map;
use crate::imports::{Import, Imports};
use crate::locations::Locations;
use crate::plan::{FUNCTION_PREFIX, Place, Plan};
use crate::record::{Items, Record};

/// Building an instruction fails only if the builder has no position or the operands' types differ.
pub trait Built<T> {
    fn built(self) -> T;
}

impl<T> Built<T> for Result<T, BuilderError> {
    #[track_caller]
    fn built(self) -> T {
        self.expect("codegen builds well-formed instructions")
    }
}

/// The `private unnamed_addr constant` globals that describe a typed shape.
#[derive(Clone, Copy)]
pub struct ShapeGlobals<'a> {
    pub keys: PointerValue<'a>,
    pub raw_f64_mask: PointerValue<'a>,
    pub pointer_mask: PointerValue<'a>,
}

pub struct Emitter<'a> {
    pub context: &'a Context,
    /// It must be dropped before the module.
    pub locations: Locations<'a>,
    pub module: Module<'a>,
    pub builder: Builder<'a>,
    pub plan: &'a Plan<'a>,
    pub word: IntType<'a>,
    pub pointer: PointerType<'a>,
    pub imports: Imports,
    /// Whether the module has numbers of its own in place of names that depend on the rest of the program.
    is_anonymous: bool,
    /// Whether new calls can be in a stack trace, and so must not be merged with calls from other places.
    pub traces_calls: Cell<bool>,
    pub alias_classes: RefCell<IndexSet<Location, RandomState>>,
    shapes: RefCell<HashMap<StaticShapeId, ShapeGlobals<'a>>>,
}

impl<'a> Emitter<'a> {
    pub fn new(context: &'a Context, plan: &'a Plan<'a>, is_anonymous: bool) -> Self {
        let module = context.create_module("program");
        Self {
            context,
            locations: Locations::new(context, &module, plan),
            module,
            builder: context.create_builder(),
            plan,
            word: context.i64_type(),
            pointer: context.ptr_type(AddressSpace::default()),
            imports: Imports::default(),
            is_anonymous,
            traces_calls: Cell::new(false),
            alias_classes: RefCell::default(),
            shapes: RefCell::default(),
        }
    }

    pub fn int(&self, bits: u64) -> IntValue<'a> {
        self.word.const_int(bits, false)
    }

    pub fn int32(&self, bits: u32) -> IntValue<'a> {
        self.context.i32_type().const_int(bits.into(), false)
    }

    pub fn immediate(&self, value: Value) -> IntValue<'a> {
        self.int(value.bits())
    }

    pub fn constant(&self, constant: Constant) -> IntValue<'a> {
        match constant {
            Constant::Undefined => self.immediate(Value::UNDEFINED),
            Constant::Null => self.immediate(Value::NULL),
            Constant::Hole => self.immediate(Value::HOLE),
            Constant::Boolean(boolean) => self.immediate(Value::boolean(boolean)),
            Constant::Number(bits) => self.immediate(Value::number(f64::from_bits(bits))),
            Constant::String(id) => self.place(self.plan.string(id)).const_to_int(self.word),
            Constant::Private(id) => self.place(self.plan.private_name(id)).const_to_int(self.word),
        }
    }

    pub fn place(&self, place: Place) -> PointerValue<'a> {
        if self.is_anonymous {
            return self.external(&self.imports.name(Import::Place(place)));
        }
        // SAFETY: one index suits a byte type.
        unsafe { self.external(place.0).const_gep(self.context.i8_type(), &[self.int(place.1 as u64)]) }
    }

    /// A number for constant data, which depends on the rest of the program.
    fn imported_word(&self, word: u64) -> IntValue<'a> {
        if self.is_anonymous {
            self.external(&self.imports.name(Import::Word(word))).const_to_int(self.word)
        } else {
            self.int(word)
        }
    }

    fn external(&self, symbol: &str) -> PointerValue<'a> {
        let global = self.module.get_global(symbol).unwrap_or_else(|| {
            // An array without a length: LLVM assumes nothing about the size of the definition.
            let global = self.module.add_global(self.context.i8_type().array_type(0), None, symbol);
            global.set_visibility(GlobalVisibility::Hidden);
            global.set_alignment(8);
            global
        });
        global.as_pointer_value()
    }

    fn global(&self, name: &str, record: Record<'a>) -> GlobalValue<'a> {
        let value = record.finish(self.context);
        let global = self.module.add_global(value.get_type(), None, if self.is_anonymous { "" } else { name });
        global.set_initializer(&value);
        global.set_alignment(8);
        global
    }

    /// Defines a symbol that [`Emitter::place`] may have declared already.
    pub fn define_shared(&self, symbol: &str, record: Record<'a>, constant: bool) {
        let global = self.global("", record);
        if let Some(declared) = self.module.get_global(symbol) {
            declared.set_name("");
            declared.as_pointer_value().replace_all_uses_with(global.as_pointer_value());
        }
        global.set_name(symbol);
        global.set_visibility(GlobalVisibility::Hidden);
        global.set_constant(constant);
    }

    pub fn private_variable(&self, name: &str, record: Record<'a>) -> PointerValue<'a> {
        let global = self.global(name, record);
        global.set_linkage(Linkage::Private);
        global.as_pointer_value()
    }

    pub fn private_constant(&self, name: &str, record: Record<'a>) -> PointerValue<'a> {
        let global = self.global(name, record);
        global.set_linkage(Linkage::Private);
        global.set_constant(true);
        global.set_unnamed_address(UnnamedAddress::Global);
        global.as_pointer_value()
    }

    pub fn private_array(&self, name: &str, items: impl IntoIterator<Item = Record<'a>>) -> Items<'a> {
        let mut length = 0;
        let record: Record = items.into_iter().inspect(|_| length += 1).collect();
        (length > 0).then(|| (self.private_constant(name, record), length))
    }

    pub fn private_text(&self, name: &str, text: &str) -> PointerValue<'a> {
        self.private_constant(name, Record::zeroed(text.len()).bytes(0, text.as_bytes()))
    }

    pub fn shape_globals(&self, id: StaticShapeId) -> ShapeGlobals<'a> {
        *self.shapes.borrow_mut().entry(id).or_insert_with(|| {
            let shape = &self.plan.unit.shapes[id];
            let head = Record::of::<KeyList>()
                .u32(offset_of!(KeyList, count), shape.slots.len() as u32)
                .u32(offset_of!(KeyList, capacity), shape.capacity)
                // The word after the shape is reserved.
                .word(offset_of!(KeyList, shape), self.imported_word(shape_id(id).0.into()));
            let keys = shape.slots.iter().map(|slot| Record::of::<Value>().word(0, self.constant(slot.key.into())));
            ShapeGlobals {
                keys: self.private_constant(&format!("{id}.keys"), std::iter::once(head).chain(keys).collect()),
                raw_f64_mask: self.mask(id, "raw_f64", |slot| slot.representation == Representation::Float),
                pointer_mask: self.mask(id, "pointer", |slot| slot.representation == Representation::Tagged),
            }
        })
    }

    pub fn mask(&self, id: StaticShapeId, name: &str, has: impl Fn(&ShapeSlot) -> bool) -> PointerValue<'a> {
        let slots = &self.plan.unit.shapes[id].slots;
        let mut words = vec![0u64; slots.len().div_ceil(64).max(1)];
        for (index, _) in slots.iter().enumerate().filter(|(_, slot)| has(slot)) {
            words[index / 64] |= 1 << (index % 64);
        }
        let record = words.into_iter().map(|word| Record::of::<u64>().word(0, self.int(word))).collect();
        self.private_constant(&format!("{id}.{name}_mask"), record)
    }

    /// Declares a function, unless the module has it.
    pub fn function(&self, symbol: &str, ty: FunctionType<'a>) -> FunctionValue<'a> {
        let is_import = self.is_anonymous && symbol.starts_with(FUNCTION_PREFIX);
        let import = is_import.then(|| self.imports.name(Import::Function(symbol.to_owned())));
        let symbol = import.as_deref().unwrap_or(symbol);
        self.module.get_function(symbol).unwrap_or_else(|| {
            let function = self.module.add_function(symbol, ty, None);
            self.add_attributes(function, &["nounwind"]);
            function
        })
    }

    /// Starts the definition of `function`, and moves to its first block.
    pub fn begin(&self, function: FunctionValue<'a>) {
        // Endless recursion must exhaust the stack, and the stack must be walkable.
        let tuning = self.plan.target.tuning().map(|cpu| ("tune-cpu", cpu));
        for (name, value) in [("frame-pointer", "all"), ("disable-tail-calls", "true")].into_iter().chain(tuning) {
            function.add_attribute(AttributeLoc::Function, self.context.create_string_attribute(name, value));
        }
        // The code map covers one section, and LLVM would put a function that it finds cold in another.
        function.set_section(Some(code_map::SECTION));
        self.builder.position_at_end(self.context.append_basic_block(function, ""));
        self.builder.unset_current_debug_location();
    }

    pub fn attribute(&self, name: &str) -> Attribute {
        self.context.create_enum_attribute(Attribute::get_named_enum_kind_id(name), 0)
    }

    pub fn add_attributes(&self, function: FunctionValue<'a>, names: &[&str]) {
        for name in names {
            function.add_attribute(AttributeLoc::Function, self.attribute(name));
        }
    }

    /// The type of [`ingot_abi::frame::Body`].
    pub fn body_type(&self) -> FunctionType<'a> {
        self.word.fn_type(&[self.pointer.into(), self.context.i32_type().into()], false)
    }

    /// The type of [`ingot_abi::frame::Entry`].
    pub fn entry_type(&self) -> FunctionType<'a> {
        let word = self.word.into();
        self.word.fn_type(&[word, word, word, word, self.pointer.into()], false)
    }

    /// The type of an optimised loop: it takes the frame and returns what `baseline` describes.
    pub fn loop_type(&self) -> FunctionType<'a> {
        self.context.i32_type().fn_type(&[self.pointer.into()], false)
    }

    pub fn runtime_function(&self, op: RuntimeOp) -> FunctionValue<'a> {
        let row = op.row();
        if let Some(function) = self.module.get_function(row.symbol) {
            return function;
        }
        let lower = |ty: Type| -> Vec<BasicTypeEnum<'a>> {
            match ty {
                Type::Value | Type::Word => vec![self.word.into()],
                Type::Float => vec![self.context.f64_type().into()],
                Type::Values => vec![self.word.into(), self.pointer.into()],
                _ => vec![self.pointer.into()],
            }
        };
        let parameters: Vec<BasicMetadataTypeEnum> =
            row.parameters.iter().flat_map(|&ty| lower(ty)).map(Into::into).collect();
        let function = self.function(row.symbol, lower(row.result)[0].fn_type(&parameters, false));
        let is_arithmetic = row.parameters.iter().all(|&ty| ty == Type::Float) && !row.parameters.is_empty();
        if (is_arithmetic || op == RuntimeOp::Truthy) && row.effects == Effects::empty() {
            // `memory(none)`: the result follows from the arguments, or from what never changes in a cell.
            self.add_attributes(function, &["memory", "willreturn"]);
        }
        function
    }

    pub fn call_site(&self, function: FunctionValue<'a>, args: &[BasicMetadataValueEnum<'a>]) -> CallSiteValue<'a> {
        let site = self.builder.build_call(function, args, "").built();
        site.set_call_convention(function.get_call_conventions());
        self.traced(site)
    }

    pub fn traced(&self, site: CallSiteValue<'a>) -> CallSiteValue<'a> {
        if self.traces_calls.get() {
            site.add_attribute(AttributeLoc::Function, self.attribute("nomerge"));
        }
        site
    }

    pub fn call(&self, function: FunctionValue<'a>, args: &[BasicMetadataValueEnum<'a>]) -> BasicValueEnum<'a> {
        self.call_site(function, args).try_as_basic_value().unwrap_basic()
    }

    /// Calls an operation whose result is a value or a word.
    pub fn runtime(&self, op: RuntimeOp, args: &[BasicMetadataValueEnum<'a>]) -> IntValue<'a> {
        self.call(self.runtime_function(op), args).into_int_value()
    }

    pub fn current_block(&self) -> BasicBlock<'a> {
        self.builder.get_insert_block().expect("a function is being defined")
    }

    pub fn new_block(&self) -> BasicBlock<'a> {
        self.context.append_basic_block(self.current_block().get_parent().expect("a block is in a function"), "")
    }

    pub fn enter(&self, block: BasicBlock<'a>) {
        self.builder.position_at_end(block);
    }

    /// Runs `emit` in a new block, and comes back.
    pub fn aside(&self, emit: impl FnOnce()) -> BasicBlock<'a> {
        let (here, block) = (self.current_block(), self.new_block());
        self.enter(block);
        emit();
        self.enter(here);
        block
    }

    pub fn jump(&self, target: BasicBlock<'a>) {
        self.builder.build_unconditional_branch(target).built();
    }

    pub fn branch(
        &self,
        condition: IntValue<'a>,
        then: BasicBlock<'a>,
        otherwise: BasicBlock<'a>,
    ) -> InstructionValue<'a> {
        self.builder.build_conditional_branch(condition, then, otherwise).built()
    }

    /// A branch that almost always goes the way that `expected` says.
    pub fn biased_branch(
        &self,
        condition: IntValue<'a>,
        then: BasicBlock<'a>,
        otherwise: BasicBlock<'a>,
        expected: bool,
    ) {
        let weight = |likely: bool| self.int32(if likely { 1 << 20 } else { 1 }).into();
        let name = self.context.metadata_string("branch_weights").into();
        let weights = self.context.metadata_node(&[name, weight(expected), weight(!expected)]);
        let branch = self.branch(condition, then, otherwise);
        branch.set_metadata(weights, self.context.get_kind_id("prof")).expect("a node is valid metadata");
    }

    /// Goes on in a new block if `condition` holds, as it almost always does.
    pub fn expect(&self, condition: IntValue<'a>, otherwise: BasicBlock<'a>) {
        let next = self.context.insert_basic_block_after(self.current_block(), "");
        self.biased_branch(condition, next, otherwise, true);
        self.enter(next);
    }

    pub fn finish(&self, result: impl BasicValue<'a>) {
        self.builder.build_return(Some(&result)).built();
    }

    pub fn compare(&self, predicate: IntPredicate, lhs: IntValue<'a>, rhs: IntValue<'a>) -> IntValue<'a> {
        self.builder.build_int_compare(predicate, lhs, rhs, "").built()
    }

    pub fn equal(&self, lhs: IntValue<'a>, bits: u64) -> IntValue<'a> {
        self.compare(IntPredicate::EQ, lhs, lhs.get_type().const_int(bits, false))
    }

    pub fn differs(&self, lhs: IntValue<'a>, bits: u64) -> IntValue<'a> {
        self.compare(IntPredicate::NE, lhs, lhs.get_type().const_int(bits, false))
    }

    pub fn and(&self, lhs: IntValue<'a>, bits: u64) -> IntValue<'a> {
        self.builder.build_and(lhs, lhs.get_type().const_int(bits, false), "").built()
    }

    pub fn add(&self, lhs: IntValue<'a>, bits: u64) -> IntValue<'a> {
        self.builder.build_int_add(lhs, lhs.get_type().const_int(bits, false), "").built()
    }

    pub fn to_pointer(&self, address: IntValue<'a>) -> PointerValue<'a> {
        self.builder.build_int_to_ptr(address, self.pointer, "").built()
    }

    pub fn to_address(&self, pointer: PointerValue<'a>) -> IntValue<'a> {
        self.builder.build_ptr_to_int(pointer, self.word, "").built()
    }

    pub fn index(&self, item: impl BasicType<'a>, base: PointerValue<'a>, index: IntValue<'a>) -> PointerValue<'a> {
        // SAFETY: one index suits any sized type.
        unsafe { self.builder.build_gep(item, base, &[index], "") }.built()
    }

    pub fn offset(&self, base: PointerValue<'a>, bytes: usize) -> PointerValue<'a> {
        if bytes == 0 { base } else { self.index(self.context.i8_type(), base, self.int(bytes as u64)) }
    }

    pub fn load(&self, pointer: PointerValue<'a>) -> IntValue<'a> {
        self.builder.build_load(self.word, pointer, "").built().into_int_value()
    }

    pub fn store(&self, pointer: PointerValue<'a>, value: impl BasicValue<'a>) -> InstructionValue<'a> {
        self.builder.build_store(pointer, value).built()
    }

    /// Room for `count` words on the machine stack.
    pub fn words(&self, count: usize) -> PointerValue<'a> {
        self.builder.build_alloca(self.word.array_type(count.max(1) as u32), "").built()
    }

    /// Stores `values` in `buffer`, and returns the two arguments of a `Values` parameter.
    pub fn pass_values(&self, buffer: PointerValue<'a>, values: &[IntValue<'a>]) -> [BasicMetadataValueEnum<'a>; 2] {
        for (index, &value) in values.iter().enumerate() {
            self.store(self.offset(buffer, index * 8), value);
        }
        [self.int(values.len() as u64).into(), buffer.into()]
    }
}
