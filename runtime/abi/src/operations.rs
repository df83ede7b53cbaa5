//! The table of runtime operations.
//!
//! From a row follow the [`RuntimeOp`] variant, the effects that the optimizer sees, the LLVM
//! declaration, and the runtime's exported wrapper `ingot_NAME` around a safe Rust function.
//!
//! | Type | In C | Meaning |
//! | --- | --- | --- |
//! | `Value` | `u64` | a value; as a result, `Failure` if the operation `throws` and did |
//! | `Values` | `usize, *const u64` | a count, then values in a frame or on the machine stack |
//! | `Register` | `*mut u64` | a value in a frame or on the machine stack, to read and write |
//! | `Word`, `Float` | `usize`, `f64` | a raw number |
//! | `Cache`, `Keys`, `Mask`, `Info`, `Assumption`, `Exit` | a pointer | static data of the program |
//! | `Address` | a pointer | as the row says |
//!
//! Ops can name the operations whose parameters are `Value`s, with at most one `Values` at the end, and
//! whose result is a `Value`. An operation with nothing to say returns `undefined`.

/// Calls `$callback!` with the rows of the table.
#[macro_export]
macro_rules! with_runtime_operations {
    ($callback:ident) => { $callback! {
        // Operators, on operands of any type.
        add(lhs: Value, rhs: Value) -> Value [calls_js];
        subtract(lhs: Value, rhs: Value) -> Value [calls_js];
        multiply(lhs: Value, rhs: Value) -> Value [calls_js];
        divide(lhs: Value, rhs: Value) -> Value [calls_js];
        remainder(lhs: Value, rhs: Value) -> Value [calls_js];
        power(lhs: Value, rhs: Value) -> Value [calls_js];
        bit_and(lhs: Value, rhs: Value) -> Value [calls_js];
        bit_or(lhs: Value, rhs: Value) -> Value [calls_js];
        bit_xor(lhs: Value, rhs: Value) -> Value [calls_js];
        shift_left(lhs: Value, rhs: Value) -> Value [calls_js];
        shift_right(lhs: Value, rhs: Value) -> Value [calls_js];
        shift_right_unsigned(lhs: Value, rhs: Value) -> Value [calls_js];
        negate(value: Value) -> Value [calls_js];
        bit_not(value: Value) -> Value [calls_js];
        /// `ToNumeric(value) + 1`.
        increment(value: Value) -> Value [calls_js];
        /// `ToNumeric(value) - 1`.
        decrement(value: Value) -> Value [calls_js];
        less(lhs: Value, rhs: Value) -> Value [calls_js];
        less_equal(lhs: Value, rhs: Value) -> Value [calls_js];
        greater(lhs: Value, rhs: Value) -> Value [calls_js];
        greater_equal(lhs: Value, rhs: Value) -> Value [calls_js];
        loose_equal(lhs: Value, rhs: Value) -> Value [calls_js];
        strict_equal(lhs: Value, rhs: Value) -> Value [allocates];
        not(value: Value) -> Value [];
        type_of(value: Value) -> Value [allocates];
        instance_of(value: Value, constructor: Value) -> Value [calls_js];

        // Conversions and checks.
        to_number(value: Value) -> Value [calls_js];
        to_numeric(value: Value) -> Value [calls_js];
        /// `ToString`, except that a number stays as it is, for `concat` to print.
        to_text(value: Value) -> Value [calls_js];
        /// `ToPropertyKey`, except that a number stays as it is.
        to_key(value: Value) -> Value [calls_js];
        to_object(value: Value) -> Value [allocates, throws];
        /// The `this` of a sloppy function: the global object for `undefined` and `null`, else `ToObject`.
        sloppy_this(value: Value) -> Value [allocates];
        is_object(value: Value) -> Value [];
        /// Joins strings and numbers into a string.
        concat(parts: Values) -> Value [allocates, throws];
        /// A new error, without throwing it. `kind` is a Smi [`ErrorKind`], and the message is the `concat` of `parts`
        /// after each that is neither a string nor a number is described as V8 would, without running code.
        new_error(kind: Value, parts: Values) -> Value [allocates];

        // Properties by value. A private name as the key has the semantics of `#name`: it is never
        // inherited or trapped, reading or writing a missing one throws, and so does defining one twice.
        get_element(object: Value, key: Value) -> Value [calls_js];
        set_element(object: Value, key: Value, value: Value, strict: Value) -> Value [calls_js];
        /// `CreateDataPropertyOrThrow`.
        define_element(object: Value, key: Value, value: Value) -> Value [calls_js];
        delete_element(object: Value, key: Value, strict: Value) -> Value [calls_js];
        /// `key in object`.
        has_element(key: Value, object: Value) -> Value [calls_js];
        /// `[[GetPrototypeOf]]` of a home object or of a class constructor.
        get_parent(object: Value) -> Value [allocates];
        /// Reads `key` of `parent` for `receiver`. Throws if `parent` is `null`.
        get_super(parent: Value, key: Value, receiver: Value) -> Value [calls_js];
        set_super(parent: Value, key: Value, value: Value, receiver: Value, strict: Value) -> Value [calls_js];

        // Globals and `with`.
        set_global(name: Value, value: Value, strict: Value) -> Value [calls_js];
        delete_global(name: Value) -> Value [calls_js];
        /// `HasBinding` of a `with` scope, which consults `Symbol.unscopables`.
        with_has_binding(object: Value, name: Value) -> Value [calls_js];

        // Literals and classes.
        /// `CopyDataProperties`.
        copy_properties(target: Value, source: Value, excluded: Values) -> Value [calls_js];
        /// `__proto__: parent` in a literal.
        set_literal_parent(object: Value, parent: Value) -> Value [allocates, reshapes];
        /// Appends to an array that a literal is building. The value may be the hole.
        append(array: Value, value: Value) -> Value [allocates, throws, reshapes];
        /// `ArrayCreate(length)` with the intrinsic prototype, for the length of another array.
        new_sized_array(length: Value) -> Value [allocates, throws];
        /// Appends all that `iterable` yields. `text` is its source, for the error.
        append_spread(array: Value, iterable: Value, text: Value) -> Value [calls_js];
        /// Makes a new closure a class constructor that extends `parent` (the hole for none), and returns its `prototype`.
        create_class(constructor: Value, parent: Value) -> Value [calls_js];
        /// Defines a non-enumerable method of a class.
        define_method(target: Value, key: Value, method: Value) -> Value [calls_js];
        define_getter(target: Value, key: Value, getter: Value, enumerable: Value) -> Value [calls_js];
        define_setter(target: Value, key: Value, setter: Value, enumerable: Value) -> Value [calls_js];
        /// `SetFunctionName` of a new closure, for a computed key. `prefix` is `""`, `"get "` or `"set "`.
        set_function_name(function: Value, key: Value, prefix: Value) -> Value [calls_js];
        new_private_name(description: Value) -> Value [allocates];
        /// The frozen object of a tagged template, from its cooked strings and then as many raw ones.
        template_object(strings: Values) -> Value [allocates];
        new_regexp(pattern: Value, flags: Value) -> Value [allocates, throws];
        /// The BigInt that a string of decimal digits, possibly signed, denotes.
        new_bigint(digits: Value) -> Value [allocates, throws];
        /// An unmapped `arguments` object, from an array of the arguments.
        new_arguments(list: Value) -> Value [allocates];
        /// A mapped `arguments` object. Each of `parameters` is the `Binding` of that parameter, or `undefined`.
        new_mapped_arguments(callee: Value, list: Value, parameters: Values) -> Value [allocates];

        /// For a function that keeps the list of its arguments in place of the object: `arguments` itself, if it
        /// behaves as the object does for what is about to be done with it, and otherwise the object. If `position` is
        /// `undefined`, `usage` is a key to read. Otherwise it is to be called on `this`, with the object at that
        /// position of its arguments.
        arguments_for(arguments: Value, callee: Value, position: Value, usage: Value, this: Value) -> Value [allocates];

        // Calls with spread arguments, which `list` has collected. `text` is the callee's source, for the error.
        call_list(callee: Value, this: Value, list: Value, text: Value) -> Value [calls_js];
        construct_list(callee: Value, new_target: Value, list: Value, text: Value) -> Value [calls_js];
        /// `call_list` with `leading` and then all that `iterable`, whose source is `origin`, yields.
        call_spread(callee: Value, this: Value, text: Value, iterable: Value, origin: Value, leading: Values) -> Value [calls_js];

        // `for...in`.
        /// An internal cell that enumerates the keys of `value`, which may be nullish.
        enumerate(value: Value) -> Value [calls_js];
        /// The next key that still exists, or the hole.
        enumerate_next(enumerator: Value) -> Value [calls_js];

        // The iteration protocol in the open, for `yield*` and `for await`.
        /// The iterator of `GetIterator(iterable, sync)`.
        get_iterator(iterable: Value, text: Value) -> Value [calls_js];
        /// The iterator of `GetIterator(iterable, async)`. One that wraps a synchronous iterator has its methods as properties.
        get_async_iterator(iterable: Value, text: Value) -> Value [calls_js];
        /// Whether `iterator` is a generator, and `next` the original method.
        can_follow(iterator: Value, next: Value) -> Value [];

        // Sorting with a comparator that the caller calls. See `Sort` in the runtime for the plan.
        new_sort_plan() -> Value [allocates];
        /// The array that the sort works in, which starts with the elements of `array`.
        begin_sort(plan: Value, array: Value, in_place: Value) -> Value [calls_js];
        /// Goes on until the caller has to insert (1) or to merge (2), or all is sorted (0).
        advance_sort(plan: Value, items: Value, compare: Value) -> Value [calls_js];
        /// Moves an element of `items` back to index `to`, and those between one place on.
        insert_sorted(items: Value, from: Value, to: Value) -> Value [reshapes];
        /// Puts the result into `array` and returns that. Without one, it returns `items` cut to the result.
        end_sort(plan: Value, items: Value, array: Value) -> Value [calls_js];

        // The declarations of scripts and of `eval` code in the global scope. `kind` is a Smi [`GlobalDeclaration`].
        /// Throws if the declaration is not allowed. Code checks all its declarations before it makes any.
        check_global_declaration(name: Value, kind: Value) -> Value [calls_js];
        declare_global(name: Value, kind: Value, value: Value, deletable: Value) -> Value [calls_js];
        /// Ends the dead zone of a global `let`, `const` or class.
        initialize_global(name: Value, value: Value) -> Value [allocates, reshapes];

        // Direct `eval`.
        /// Whether `callee` is the original `eval`.
        is_eval(callee: Value) -> Value [];
        /// The arguments are the text, a description of the scopes around the call, the number of the
        /// module, and the `Binding` of each variable in those scopes that is not in a slot.
        direct_eval(arguments: Values) -> Value [calls_js];

        // `using`.
        /// The method that disposes of `value`, or `undefined` if that is nullish.
        get_dispose_method(value: Value, is_async: Value) -> Value [calls_js];
        new_suppressed_error(error: Value, suppressed: Value) -> Value [allocates];

        // Modules. A `module` is the number that the compiler gave a file, and a slot is an index, both as Smis.
        /// Describes a file to the registry. `body` evaluates it as an ES module, `commonjs` is its wrapper, and the
        /// slot `namespace` holds its namespace once `body` has run. Each may be `undefined`.
        define_module(module: Value, path: Value, body: Value, commonjs: Value, namespace: Value, imports: Values) -> Value [allocates];
        /// Says that the wrapper of `module` keeps its variables in slots, and so must not run twice.
        define_single_run(module: Value) -> Value [];
        /// Makes loading `module` throw an `Error` with `code`, or a `SyntaxError` if that is `undefined`.
        define_module_error(module: Value, message: Value, code: Value) -> Value [allocates];
        /// Lists, with spaces between them, the exports that a built-in module has in Node and may lack here.
        define_missing_exports(specifier: Value, names: Value) -> Value [allocates];
        /// Records what `import()` or `require()` in `module` means by a specifier.
        define_specifier(module: Value, specifier: Value, is_require: Value, target: Value) -> Value [allocates];
        /// A namespace over slots. `exports` has the name and then the slot of each.
        new_namespace(exports: Values) -> Value [allocates];
        /// The namespace of something that is no ES module: `default`, and if `with_names` the properties that it has now.
        snapshot_namespace(exports: Value, with_names: Value) -> Value [calls_js];
        /// The namespace of a CommonJS file, in whose text the compiler found `names`.
        commonjs_namespace(exports: Value, names: Values) -> Value [calls_js];
        /// What a named import of a CommonJS file is: the own property, or `undefined` if reading that throws.
        commonjs_export(exports: Value, name: Value) -> Value [calls_js];
        /// What tsc's output takes for the default export of a CommonJS file.
        commonjs_default(exports: Value) -> Value [calls_js];
        /// Runs the entry of a program as an ES module.
        evaluate_module(module: Value) -> Value [calls_js];
        /// The exports of a CommonJS or JSON file, which runs first if it has not yet.
        require_module(module: Value, is_entry: Value) -> Value [calls_js];
        /// If the first argument of the process is the path of one of `scripts`, runs that as the entry. Returns whether it did.
        run_script_argument(scripts: Values) -> Value [calls_js];
        /// Says that the entry is no ES module, so that the ticks that it queues come before its microtasks.
        start_classic_entry() -> Value [];
        /// The object whose properties are the exports of a module of the runtime.
        builtin_module(specifier: Value) -> Value [calls_js];
        /// Throws a `SyntaxError` unless `name` is one of those exports.
        check_builtin_export(exports: Value, name: Value, specifier: Value) -> Value [calls_js];
        /// Gives the global `holder` a property that holds an export of a library file, which runs at the first read.
        define_library_property(holder: Value, name: Value, file: Value, export: Value, is_enumerable: Value) -> Value [calls_js];
        /// Reads a property, but finds a builtin of the language as it was at the start.
        get_original(object: Value, key: Value) -> Value [calls_js];
        get_original_global(name: Value) -> Value [calls_js];
        /// Something to iterate in place of `value`, which uses the iteration methods that builtins had at the start.
        original_iterable(value: Value) -> Value [calls_js];
        import_module(referrer: Value, specifier: Value, options: Value) -> Value [calls_js];
        import_meta(module: Value) -> Value [allocates];

        /// Shows a value to a probe, a Smi, of a program that records its profile.
        observe(probe: Value, value: Value) -> Value [];

        // What the ops other than `Runtime` mean.
        truthy(value: Value) -> Word [];
        /// Makes `value` the pending exception.
        throw(value: Value) -> Value [throws];
        take_exception() -> Value [];
        /// Throws the `ReferenceError` for a binding in its dead zone. The name `this` is a derived constructor's.
        throw_uninitialized(name: Value) -> Value [allocates, throws];
        /// Throws the `TypeError` for a call of what is no function.
        throw_not_callable(callee: Value, text: Value) -> Value [allocates, throws];
        throw_stack_overflow() -> Value [allocates, throws];
        /// `key` is a symbol, a private name, or an interned string that is no array index.
        get_property(object: Value, key: Value, cache: Cache) -> Value [calls_js];
        set_property(object: Value, key: Value, value: Value, strict: Word, cache: Cache) -> Value [calls_js];
        define_property(object: Value, key: Value, value: Value, cache: Cache) -> Value [calls_js];
        /// Reads a global. A missing one is `undefined` if `optional`, and a `ReferenceError` otherwise.
        get_global(name: Value, optional: Word, cache: Cache) -> Value [calls_js];
        call(callee: Value, this: Value, text: Value, arguments: Values) -> Value [calls_js];
        /// `Construct`. If `callee` is `new_target` and has an `instance` shape, the result gets it as by `finish_object`.
        construct(callee: Value, new_target: Value, text: Value, arguments: Values) -> Value [calls_js];
        new_closure(function: Info, captures: Values) -> Value [allocates];
        new_binding(value: Value) -> Value [allocates];
        store_binding(binding: Value, value: Value) -> Value [];
        /// An array whose elements have the [`Representation`](crate::Representation) `kind`, or a wider one if they must.
        new_array(kind: Word, elements: Values) -> Value [allocates];
        /// The outlined construction of a literal, through the install memo. `values` has one value per key.
        construct_literal(keys: Keys, raw_f64_mask: Mask, pointer_mask: Mask, values: Values) -> Value [allocates];
        /// An empty object with room for `capacity` inline properties, at least one.
        new_object(capacity: Word) -> Value [allocates];
        /// Installs a typed shape, through the install memo, on an object that has exactly these keys and this
        /// capacity in tagged slots, if its values fit. Leaves any other value as it is.
        finish_object(object: Value, keys: Keys, raw_f64_mask: Mask, pointer_mask: Mask) -> Value [allocates, reshapes];
        /// `finish_object` with the `instance` shape of `new_target`, if that is a closure that has one.
        finish_instance(object: Value, new_target: Value) -> Value [allocates, reshapes];
        /// Gives a plain array the elements that `kind`, a Smi [`Representation`](crate::Representation), names, if
        /// all of them fit. Leaves any other value as it is.
        convert_array(array: Value, kind: Value) -> Value [reshapes];
        /// Starts an iteration: returns its source and sets its state. Where no iterator object could be
        /// observed, the source is the plain array, typed array or string itself, and the state is the index as
        /// a Smi. The state of a finished iteration is the hole. All else is the runtime's own.
        iterate(iterable: Value, text: Value, state: Register) -> Value [calls_js];
        /// The next value, or the hole. Running out or throwing finishes the iteration.
        iterate_next(source: Value, state: Register) -> Value [calls_js];
        /// Takes the next entry from an original iterator over those of a map or a plain array, and makes no pair:
        /// returns the key, and puts the value in place of the state, which stays as it was. Anything else, and the
        /// end, is left to `iterate_next`: the result is then the hole.
        iterate_entry(source: Value, state: Register) -> Value [calls_js];
        /// `IteratorClose`, unless the iteration is finished. If `quietly` is true, an exception is on its way: whatever
        /// closing returns or throws is dropped.
        iterate_close(source: Value, state: Value, quietly: Value) -> Value [calls_js];

        // The intrinsic methods of a receiver whose shape is `ShapeId::MAP` or `ShapeId::SET`, with their results.
        map_get(map: Value, key: Value) -> Value [allocates];
        map_set(map: Value, key: Value, value: Value) -> Value [allocates];
        map_has(map: Value, key: Value) -> Value [allocates];
        map_delete(map: Value, key: Value) -> Value [allocates];
        /// Of a map or a set, as a Smi.
        map_size(map: Value) -> Value [];
        set_add(set: Value, key: Value) -> Value [allocates];
        set_has(set: Value, key: Value) -> Value [allocates];
        set_delete(set: Value, key: Value) -> Value [allocates];

        // Support for optimised bodies.
        /// Returns `size` bytes of the nursery when the inline bump has failed. `size` is at most [`MAX_INLINE_ALLOCATION`].
        /// The caller fills them with one or more cells before anything else can collect.
        allocate(size: Word) -> Address [allocates];
        /// The slow part of the write barrier: `slot`, in `holder`, points at a young cell.
        remember(holder: Value, slot: Address) -> Word [];
        /// Tries to establish an assumption, and returns its value or zero. It never collects and runs no code.
        arm(assumption: Assumption, operand: Value) -> Word [];
        /// Rebuilds frames from `words` and finishes the call in baseline bodies. If `frame` is not null, it is
        /// the outermost frame, which is only filled: the result is then the hole, with the resume point in `words[0]`.
        exit(descriptor: Exit, words: Address, frame: Address) -> Value [calls_js];
        /// Gives a plain array a store with room for at least `capacity` elements.
        grow_array(array: Value, capacity: Word) -> Value [allocates, throws];
        /// The first code unit of a string, which is flattened if need be. Bit 63 is set if the units are UTF-16.
        string_data(string: Value) -> Word [allocates];
        /// The string of one UTF-16 code unit.
        code_unit_string(unit: Word) -> Value [allocates];
        /// Negative, zero or positive, as an `isize`.
        compare_strings(lhs: Value, rhs: Value) -> Word [allocates];
        /// Concatenates two strings.
        add_strings(lhs: Value, rhs: Value) -> Value [allocates, throws];
        /// `ToInt32`, in the low bits.
        float_to_int32(value: Float) -> Word [];
        float_remainder(lhs: Float, rhs: Float) -> Float [];
        math_random() -> Float [];
        float_power(lhs: Float, rhs: Float) -> Float [];
    } };
}

/// The most bytes that compiled code allocates with one bump.
pub const MAX_INLINE_ALLOCATION: usize = 1024;

/// The constructors that `new_error` can use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    Error,
    Type,
    Reference,
    Range,
    Syntax,
}

/// What a script or `eval` code can declare in the global scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GlobalDeclaration {
    Variable,
    Function,
    /// Or a class.
    Let,
    Const,
    /// The variable that Annex B gives a function in a block, unless the name is taken.
    BlockFunction,
    /// The assignment to that variable.
    BlockFunctionValue,
}

impl GlobalDeclaration {
    pub const ALL: [Self; 6] =
        [Self::Variable, Self::Function, Self::Let, Self::Const, Self::BlockFunction, Self::BlockFunctionValue];
}

/// The type of a parameter or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Value,
    Values,
    Register,
    Word,
    Float,
    Cache,
    Keys,
    Mask,
    Info,
    Assumption,
    Exit,
    Address,
}

bitflags::bitflags! {
    /// What an operation may do besides returning its result.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Effects: u8 {
        /// May collect.
        const ALLOCATES = 1;
        const THROWS = 2;
        /// May change the shape, length, store or contents of an existing object, or end an assumption.
        const RESHAPES = 4;
        /// May run any code of the program, and so do all of the above.
        const CALLS_JS = 8 | 7;
    }
}

/// One row of the table.
#[derive(Debug)]
pub struct Operation {
    pub name: &'static str,
    pub symbol: &'static str,
    pub parameters: &'static [Type],
    pub result: Type,
    pub effects: Effects,
}

macro_rules! declare {
    ($($(#[$meta:meta])* $name:ident($($parameter:ident: $ty:ident),*) -> $result:ident [$($effect:ident),*];)*) => {
        pastey::paste! {
            /// An operation of the runtime.
            #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
            pub enum RuntimeOp { $($(#[$meta])* [<$name:camel>]),* }

            impl RuntimeOp {
                pub const ALL: &[Self] = &[$(Self::[<$name:camel>]),*];
            }

            const OPERATIONS: &[Operation] = &[$(Operation {
                name: stringify!($name),
                symbol: concat!("ingot_", stringify!($name)),
                parameters: &[$(Type::$ty),*],
                result: Type::$result,
                effects: Effects::empty()$(.union(Effects::[<$effect:upper>]))*,
            }),*];
        }
    };
}
with_runtime_operations!(declare);

impl RuntimeOp {
    pub const fn row(self) -> &'static Operation {
        &OPERATIONS[self as usize]
    }
}
