//! Flow through runtime operations.

use ingot_ir::ops::{Constant, Key, Operand, RuntimeOp};

use super::flow::Frame;
use super::objects::{Growth, Origin, Step};
use super::types::{Kinds, Type};
use super::{Analysis, numbers};

impl Analysis<'_> {
    pub(super) fn operation(&mut self, op: RuntimeOp, operands: &[Operand], frame: &Frame) -> Type {
        use RuntimeOp::*;
        let args = frame.all(operands);
        let constant = |index: usize| match operands.get(index) {
            Some(&Operand::Constant(constant)) => Some(constant),
            _ => None,
        };
        let number =
            |index| if let Some(Constant::Number(bits)) = constant(index) { Some(f64::from_bits(bits)) } else { None };
        let name =
            |index| if let Some(Constant::String(name)) = constant(index) { Some(Key::Name(name)) } else { None };
        match op {
            Divide if numbers::may_divide_evenly(args[0], number(1)) && args[0].may_be(Kinds::NUMBER) => {
                self.maybe_whole(numbers::binary(op, args[0], args[1], number(1)))
            }
            _ if numbers::is_arithmetic(op) => numbers::binary(op, args[0], args[1], number(1)),
            _ if numbers::as_binary(op).is_some() => numbers::unary(op, args[0]),
            StrictEqual | LooseEqual => {
                for (index, &ty) in args.iter().enumerate() {
                    match constant(1 - index) {
                        Some(Constant::Undefined | Constant::Null) => self.note_tested(ty),
                        Some(Constant::String(_)) => {
                            self.evidence.discriminants.extend(self.read_from(ty).map(|(key, _)| key))
                        }
                        _ => {}
                    }
                    self.note_compared(ty);
                }
                Type::BOOLEAN
            }

            Not | TypeOf => {
                self.note_tested(args[0]);
                if op == Not { Type::BOOLEAN } else { Type::STRING }
            }
            Less | LessEqual | Greater | GreaterEqual | InstanceOf | IsObject | HasElement | CanFollow => Type::BOOLEAN,
            ToText => Type {
                objects: super::types::SetId::EMPTY,
                ..args[0].only(Kinds::NUMBER).settled().with(Kinds::STRING)
            },
            ToKey | ArgumentsFor => args[0],
            SloppyThis | ToObject if args[0].has_objects() => args[0].without(Kinds::NULLISH),
            Concat | EnumerateNext => Type::STRING,
            Enumerate | NewError | IterateClose | SetFunctionName => Type::UNKNOWN,
            NewBigint => {
                self.evidence.has_bigints = true;
                Type::of(Kinds::BIGINT)
            }
            GetElement => self.get_element(args[0], args[1], number(1)),
            SetElement | DefineElement => {
                if op == DefineElement {
                    self.record_step(args[0], Step::Other);
                }
                self.set_element(args[0], args[1], args[2]);
                Type::NONE
            }
            DeleteElement => {
                self.unsettle(args[0]);
                Type::BOOLEAN
            }
            GetParent => self.parents(args[0]),
            GetSuper if let Some(key) = name(1) => self.get_for(args[0], key, Some(args[2])),
            CopyProperties => {
                self.record_step(args[0], if args.len() == 2 { Step::Spread(args[1]) } else { Step::Other });
                self.copy_properties(args[0], args[1], true);
                Type::NONE
            }
            SetLiteralParent => {
                self.record_step(args[0], Step::Other);
                self.set_parents(args[0], args[1]);
                Type::NONE
            }
            Append | AppendSpread => {
                let element = match op {
                    AppendSpread => self.iterated(args[1], None),
                    _ if operands[1] == Operand::HOLE => Type::UNDEFINED,
                    _ => args[1],
                };
                self.note_growth(args[0], Growth::PUSHED);
                self.write_contents(args[0], element);
                Type::NONE
            }
            NewSizedArray => {
                self.note_index(args[0]);
                let array = self.empty_array();
                self.note_growth(array, Growth::FILLED);
                array
            }
            NewSortPlan => self.fresh_array(Type::COUNT.with(Kinds::NEGATIVE)),
            BeginSort => {
                let elements = self.contents(args[1]);
                self.fresh_array(elements.without(Kinds::UNDEFINED))
            }
            AdvanceSort => {
                let elements = self.contents(args[1]);
                self.call_back(args[2], &[elements, elements]);
                Type::natural(2)
            }
            InsertSorted => Type::NONE,
            EndSort => args[1],
            CreateClass => self.create_class(args[0], args[1]),
            DefineMethod | DefineGetter | DefineSetter => {
                self.record_step(args[0], Step::Other);
                let value = match (op, self.evidence.only_function(args[2])) {
                    (DefineGetter, Some(function)) => self.type_of(Origin::Getter(function)),
                    (DefineSetter, Some(function)) => self.type_of(Origin::Setter(function)),
                    _ => args[2],
                };
                match name(1) {
                    Some(key) => self
                        .members(args[0])
                        .into_iter()
                        .for_each(|(object, _)| self.write_field(object, key, value, true)),
                    None => self.escape(value),
                }
                Type::NONE
            }
            CallList | ConstructList => {
                let (listed, rest) = self.spread_arguments(args[2]);
                if op == CallList {
                    self.call(args[0], args[1], &listed, Some(rest))
                } else {
                    self.construct(args[0], (operands[0] != operands[1]).then_some(args[1]), &listed, Some(rest))
                }
            }
            _ => {
                args.into_iter().for_each(|ty| self.escape(ty));
                Type::UNKNOWN
            }
        }
    }

    fn create_class(&mut self, constructor: Type, parent: Type) -> Type {
        let Some(function) = self.evidence.only_function(constructor) else { return Type::UNKNOWN };
        let prototype = self.type_of(Origin::Prototype(function));
        self.set_parents(constructor, parent);
        for (_, origin) in self.members(parent) {
            let inherited = match origin {
                Origin::Closure(parent) => {
                    let cell = self.prototype_cell(parent);
                    self.read(cell)
                }
                _ => Type::UNKNOWN,
            };
            self.set_parents(prototype, inherited);
        }
        self.set_parents(prototype, parent.only(Kinds::UNKNOWN));
        prototype
    }

    /// The arguments in a list: those whose position is known, and the type of any others.
    fn spread_arguments(&mut self, list: Type) -> (Vec<Type>, Type) {
        let [(array, Origin::Arguments(_) | Origin::Array(_))] = self.members(list)[..] else {
            return (Vec::new(), self.contents(list));
        };
        // Read so that a new position is noticed.
        self.contents(list);
        let rest = self.read(self.evidence.objects[array].keys);
        let positions = self.evidence.objects[array].positions.clone();
        (positions.into_iter().map(|cell| self.read(cell)).collect(), rest)
    }
}
