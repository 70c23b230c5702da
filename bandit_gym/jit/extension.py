# mypy: allow-untyped-defs, allow-untyped-calls, allow-untyped-decorators, allow-subclassing-any
"""Teaches Numba our objects, and rewrites users' code. Only this module uses its private parts.

An object becomes a struct on the stack of the compiled call, so LLVM keeps its numbers in
registers. Arrays are shared with Python, and the generator is NumPy's own, reached by address.
"""

import ctypes
import dis
import gc
import pickle
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum
from functools import cache
from types import SimpleNamespace
from typing import Any, NamedTuple

import llvmlite.binding
import numpy as np
from llvmlite import ir
from numba._dispatcher import compute_fingerprint
from numba.core import (
    analysis,
    cgutils,
    codegen,
    compiler,
    environment,
    imputils,
    interpreter,
    ir_utils,
    serialize,
    typed_passes,
    types,
)
from numba.core import ir as steps
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.core.runtime import _nrt_python
from numba.core.typing.templates import AttributeTemplate
from numba.cpython.listobj import ListInstance
from numba.extending import (
    NativeValue,
    box,
    get_cython_function_address,
    infer_getattr,
    intrinsic,
    lower_cast,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    overload,
    register_model,
    unbox,
)
from numba.np.random.generator_core import NumPyRandomGeneratorTypeModel

from bandit_gym.jit.layout import Uncompilable

BITS = types.NumPyRandomBitGeneratorType("bit_generator")
NUMBAS_GENERATOR = types.NumPyRandomGeneratorType("NumPyRandomGeneratorType")

LINKED = "bandit_gym."
capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)
IS_USERS, OR_NONE = "is the user's", " or None"
FIELDS = (
    "a compiled field must be a number, a NumPy array, a list or deque of one type, the generator"
    " or an object of a @compiled class"
)
# Numba calls a function that is still being compiled through a pointer, which we fill in.
UNRESOLVED = codegen.RuntimeLinker.PREFIX
RECURSION = '@"{0}" = constant ptr @"{1}"\ndeclare void @"{1}"()'
# Reference counts are pruned before the main passes, whose work they would hinder.
FIRST_PASSES = (
    "always_inliner global_dead_code_eliminate sroa instruction_combine simplify_cfg refprune"
)


class GeneratorType(types.NumPyRandomGeneratorType):
    """Numba's generator, under a type whose methods `distributions` can replace."""


GENERATOR = GeneratorType("Generator")
register_model(GeneratorType)(NumPyRandomGeneratorTypeModel)


def c_function(library, name, signature):
    """A C function of NumPy's or SciPy's. It goes by name, since an address cannot be cached."""
    return types.ExternalFunction(link(f"{LINKED}{library}.{name}"), signature)


def link(symbol):
    library, name = symbol.removeprefix(LINKED).split(".")
    if library == "special":
        address = get_cython_function_address("scipy.special.cython_special", name)
    elif library == "loop":
        address = capsule_pointer(call_info(getattr(np, name)), b"numpy_1.24_ufunc_call_info")
    else:
        function = ctypes.CDLL(vars(np.random)["_generator"].__file__)[name]
        address = ctypes.cast(function, ctypes.c_void_p).value
    llvmlite.binding.add_symbol(symbol, address)
    return symbol


@cache
def call_info(ufunc):
    """NumPy's capsule with a ufunc's loop over doubles, and its two pointers of context.

    The capsule's name holds the version of its layout, so another layout is an error.
    """
    doubles = (np.dtype(float),) * ufunc.nargs
    ufunc._get_strided_loop(capsule := ufunc._resolve_dtypes_and_context(doubles)[1])
    return capsule


def loop_caller(ufunc):
    """A compiled function of a count and a tuple of doubles and flat arrays, the last to fill.

    If the last is a double, it returns the result.
    """
    symbol, word = link(f"{LINKED}loop.{ufunc.__name__}"), cgutils.intp_t

    def generate(context, builder, signature, args):
        pointers, strides = [], []
        for kind, value in zip(
            signature.args[1], cgutils.unpack_tuple(builder, args[1]), strict=True
        ):
            if isinstance(kind, types.Array):
                pointers.append(context.make_helper(builder, kind, value).data)
            else:
                pointers.append(cgutils.alloca_once_value(builder, value))
            strides.append(word(8 * isinstance(kind, types.Array)))
        tables = (cgutils.pack_array(builder, each) for each in (pointers, [args[0]], strides))
        # It is declared as a function, since those are what a cached program links again.
        info = cgutils.get_or_insert_function(builder.module, ir.FunctionType(word, []), symbol)
        info = builder.bitcast(info, cgutils.voidptr_t.as_pointer())
        loop, call, extra = (builder.load(builder.gep(info, [word(at)])) for at in range(3))
        given = [call, *(cgutils.alloca_once_value(builder, each) for each in tables), extra]
        kind = ir.FunctionType(cgutils.int32_t, [cgutils.voidptr_t] * 5)
        given = [builder.bitcast(each, cgutils.voidptr_t) for each in given]
        builder.call(builder.bitcast(loop, kind.as_pointer()), given)
        return ir.DoubleType()(0) if strides[-1].constant else builder.load(pointers[-1])

    @intrinsic
    def call(_, count, operands):
        return types.float64(types.intp, operands), generate

    return call


@overload(float)
def float_of_a_flag(flag):
    """Numba lacks it, and `float(rng.random() < p)` is how people write a coin."""
    return (lambda flag: 1.0 if flag else 0.0) if isinstance(flag, types.Boolean) else None


@intrinsic(prefer_literal=True)
def require(_, condition, reason):
    """Leave compiled code unless the condition holds, so that the run is played in Python."""

    def generate(context, builder, signature, args):
        with cgutils.if_unlikely(builder, builder.not_(args[0])):
            context.call_conv.return_user_exc(builder, Uncompilable, (reason.literal_value,))
        return context.get_dummy_value()

    return types.none(types.boolean, reason), generate


@intrinsic
def opaque(_, number):
    """The same float, which LLVM cannot see to be a constant."""

    def generate(context, builder, signature, args):
        bits = builder.bitcast(args[0], word := ir.IntType(64))
        same = builder.asm(ir.FunctionType(word, [word]), "", "=r,0", [bits], side_effect=False)
        return builder.bitcast(same, args[0].type)

    return types.float64(types.float64), generate


def flag_name(method):
    return f"{method} was called"


class ObjectType(types.Type):
    """An object's slots are its children, its values, then a flag for each deferred method."""

    def __init__(self, key, layout, children, values, methods):
        self.layout, self.children, self.values, self.methods = layout, children, values, methods
        self.flags = [flag_name(method) for method in layout.deferred]
        self.slots = children | values | dict.fromkeys(self.flags, types.boolean)
        super().__init__(f"object_{key[:24]}")

    def slot(self, builder, pointer, name):
        return cgutils.gep_inbounds(builder, pointer, 0, list(self.slots).index(name))

    def walk(self, builder=None, pointer=None):
        """Every object in the tree, in the order of `Layout.walk`, with its address."""
        for name, child in self.children.items():
            yield from child.walk(
                builder, builder and builder.load(self.slot(builder, pointer, name))
            )
        yield self, pointer


@register_model(ObjectType)
class ObjectModel(models.PrimitiveModel):
    def __init__(self, manager, kind):
        self.struct = ir.LiteralStructType(
            [manager[t].get_value_type() for t in kind.slots.values()]
        )
        super().__init__(manager, kind, self.struct.as_pointer())

    def contains_nrt_meminfo(self):
        """Or Numba before 0.66 would not count references in a method that stores an array."""
        return True


class Method(types.BoundFunction):
    """A compiled function, bound to the object that is its first argument."""

    def __init__(self, function, this):
        self.function, self.this = types.Dispatcher(function), this
        self.typing_key = function
        types.Opaque.__init__(self, f"{this}.{function.__name__}")

    key = property(lambda self: (self.function, self.this))

    def get_call_type(self, context, args, kws):
        args = (self.this, *map(types.unliteral, args))
        return self.function.get_call_type(context, args, kws).as_method()

    def get_impl_key(self, sig):
        return self.function.get_impl_key(sig)

    def get_call_signatures(self):
        return self.function.get_call_signatures()


@register_model(Method)
def method_model(manager, method):
    return manager[method.this]


@infer_getattr
class Attributes(AttributeTemplate):
    key = ObjectType

    def generic_resolve(self, owner, name):
        name, keeps_none = name.removesuffix(OR_NONE), name.endswith(OR_NONE)
        if isinstance(method := owner.layout.methods.get(name), staticmethod):
            return types.Dispatcher(owner.methods[name])
        if isinstance(method, property):
            getter = types.Dispatcher(owner.methods[name])
            return getter.get_call_type(self.context, (owner,), {}).return_type
        if name in owner.methods:
            return Method(owner.methods[name], owner)
        if name in owner.slots:
            kind = owner.slots[name]
            return kind.type if isinstance(kind, types.Optional) and not keeps_none else kind
        if name in owner.layout.left_out:
            raise Uncompilable(f"{name!r} {owner.layout.left_out[name]}; {FIELDS}")
        raise Uncompilable(
            f"{name!r} is not set when reset() returns; set it there, if only to None"
        )


@lower_getattr_generic(ObjectType)
def get_field(context, builder, owner, pointer, name):
    name, keeps_none = name.removesuffix(OR_NONE), name.endswith(OR_NONE)
    if isinstance(owner.layout.methods.get(name), property):
        getter = types.Dispatcher(owner.methods[name])
        signature = getter.get_call_type(context.typing_context, (owner,), {})
        return context.get_function(getter, signature)(builder, [pointer])
    if name in owner.methods:
        return context.get_dummy_value()
    kind, value = owner.slots[name], builder.load(owner.slot(builder, pointer, name))
    if isinstance(kind, types.Optional) and not keeps_none:
        optional = context.make_helper(builder, kind, value)
        with cgutils.if_unlikely(
            builder, builder.not_(cgutils.as_bool_bit(builder, optional.valid))
        ):
            path, line = places_in(traceback.walk_stack(None))[0]
            message = (
                f"{path}, line {line}: {name!r} is None here; test 'self.{name} is None' first"
            )
            context.call_conv.return_user_exc(builder, Uncompilable, (message,))
        kind, value = kind.type, optional.data
    return imputils.impl_ret_borrowed(context, builder, kind, value)


@lower_setattr_generic(ObjectType)
def set_field(context, builder, signature, args, name):
    (owner, kind), name = signature.args, name.removesuffix(OR_NONE)
    if name not in owner.layout.assigned or kind == GENERATOR:
        raise Uncompilable(f"{name!r} cannot be replaced in compiled code; assign to a plain field")
    value = context.cast(builder, args[1], kind, kind := owner.slots[name])
    slot = owner.slot(builder, args[0], name)
    old = builder.load(slot)
    context.nrt.incref(builder, kind, value)
    builder.store(value, slot)
    context.nrt.decref(builder, kind, old)


class Deque(types.List):
    """A list with a greatest length. `overloads` gives it its methods."""

    def __init__(self, item, maxlen):
        self.maxlen = maxlen
        super().__init__(item)
        self.name = f"deque({item}, {maxlen})"

    key = property(lambda self: self.name)

    def __unliteral__(self):
        return self


register_model(Deque)(models.ListModel)


@lower_cast(Deque, types.List)
def refuse_deque_as_list(context, builder, deque, wanted, value):
    raise Uncompilable("a deque is used as a list; write list(...) around it, or call append")


@intrinsic
def as_list(_, deque):
    """The same items, with a list's methods."""

    def generate(context, builder, signature, args):
        return imputils.impl_ret_borrowed(context, builder, deque, args[0])

    return types.List(deque.dtype)(deque), generate


def type_for(kind):
    parts = [type_for(part) for part in kind.parts]
    if kind.name == "array":
        dtype, *details = kind.detail
        return types.Array(getattr(types, dtype), *details)
    makers = {
        "tuple": lambda: types.BaseTuple.from_types(parts),
        "list": lambda: types.List(*parts),
        "deque": lambda: Deque(parts[0], kind.detail),
        "optional": lambda: types.Optional(*parts),
    }
    simple = {"bool": types.bool_, "int": types.int64, "float": types.float64, "str": types.string}
    return makers[kind.name]() if kind.name in makers else simple[kind.name]


class PassedList(types.Type):
    """A list on its way from or to Python. Numba's own way takes no empty or nested one."""

    def __init__(self, kind):
        self.kind = kind
        super().__init__(f"passed {kind}")


register_model(PassedList)(lambda manager, passed: manager[passed.kind])


def passed(kind):
    """The type of a field's value among the loop's arguments and results."""
    if isinstance(kind, types.List):
        return PassedList(kind)
    if isinstance(kind, types.Optional):
        return types.Optional(passed(kind.type))
    if isinstance(kind, types.BaseAnonymousTuple):
        return types.BaseTuple.from_types([passed(each) for each in kind])
    return types.UniTuple(types.intp, 2) if kind == GENERATOR else kind


@unbox(PassedList)
def list_from_python(passing, source, c):
    size = c.pyapi.list_size(source)
    _, items = ListInstance.allocate_ex(c.context, c.builder, passing.kind, size)
    items.size = size
    with cgutils.for_range(c.builder, size) as loop:
        item = c.unbox(passed(passing.kind.dtype), c.pyapi.list_getitem(source, loop.index))
        items.inititem(loop.index, item.value, incref=False)
    return NativeValue(items.value, is_error=c.pyapi.c_api_error())


@box(PassedList)
def list_to_python(passing, value, c):
    """Its address, which tells whether two lists are one, and its items."""
    memory = ListInstance(c.context, c.builder, passing.kind, value).meminfo
    address = c.pyapi.long_from_ssize_t(c.builder.ptrtoint(memory, c.pyapi.py_ssize_t))
    pair = c.pyapi.tuple_new(2)
    c.pyapi.tuple_setitem(pair, 0, address)
    c.pyapi.tuple_setitem(pair, 1, c.box(types.List(passed(passing.kind.dtype)), value))
    return pair


def python_caller(plan):
    """A compiled function of a tuple. `plan` maps its types to a function and a result's type."""

    @intrinsic
    def call(_, arguments):
        if not (planned := plan(arguments)):
            return None
        function, result = planned

        def generate(context, builder, signature, args):
            api, objects = context.get_python_api(builder), context.get_env_manager(builder)
            lock = api.gil_ensure()
            context.nrt.incref(builder, arguments, args[0])
            given = api.from_native_value(arguments, args[0], objects)
            callee = api.unserialize(api.serialize_object(function))
            returned = api.call_function_objargs(callee, [given])
            api.decref(given)
            api.decref(callee)
            with cgutils.if_unlikely(builder, cgutils.is_null(builder, returned)):
                api.gil_release(lock)
                context.call_conv.return_exc(builder)
            value = api.to_native_value(result, returned).value
            api.decref(returned)
            api.gil_release(lock)
            return value

        return result(arguments), generate

    return call


def generator_at(context, builder, addresses):
    """Numba's view of a generator, from where its `bitgen_t` and its Python object are."""
    address, parent = cgutils.unpack_tuple(builder, addresses)
    words = builder.inttoptr(address, address.type.as_pointer())
    state, next_uint64, next_uint32, next_double = (
        builder.load(cgutils.gep(builder, words, place)) for place in range(4)
    )
    bits = context.make_helper(builder, BITS)
    bits.state, bits.bit_generator = state, address
    bits.fnptr_next_uint64, bits.fnptr_next_uint32 = next_uint64, next_uint32
    bits.fnptr_next_double = next_double
    generator = context.make_helper(builder, GENERATOR)
    generator.bit_generator = bits._getvalue()
    generator.parent = builder.inttoptr(parent, generator.parent.type)
    return generator._getvalue()


@intrinsic
def as_numbas(_, generator):
    """The same generator, with Numba's own methods."""
    return NUMBAS_GENERATOR(generator), lambda context, builder, signature, args: args[0]


@intrinsic
def address_of(_, generator):
    """Where its `bitgen_t` is, for NumPy's C functions."""

    def generate(context, builder, signature, args):
        bits = context.make_helper(builder, GENERATOR, args[0]).bit_generator
        return context.make_helper(builder, BITS, bits).bit_generator

    return types.uintp(generator), generate


def assembler(root):
    """A compiled function that builds the objects from a flat tuple of their values."""
    objects = [owner for owner, _ in root.walk()]
    replaced = [owner.values[name] for owner in objects for name in owner.layout.assigned]
    # If no array can outlive the call, none needs its references counted.
    borrows = not any(isinstance(kind, types.Array) for kind in replaced) and not any(
        kind.has("array") for owner in objects for kind in owner.layout.kinds.values()
    )

    def build(context, builder, owner, values):
        children = {name: build(context, builder, t, values) for name, t in owner.children.items()}
        pointer = cgutils.alloca_once(builder, context.data_model_manager[owner].struct, zfill=True)
        for name, child in children.items():
            builder.store(child, owner.slot(builder, pointer, name))
        for name, kind in owner.values.items():
            value = next(values)
            if kind == GENERATOR:
                value = generator_at(context, builder, value)
            elif name in owner.layout.assigned + owner.layout.refilled:
                context.nrt.incref(builder, kind, value)
            elif borrows and isinstance(kind, types.Array):
                array = context.make_helper(builder, kind, value)
                array.meminfo = array.meminfo.type(None)
                value = array._getvalue()
            builder.store(value, owner.slot(builder, pointer, name))
        return pointer

    @intrinsic
    def assemble(_, values):
        def generate(context, builder, signature, args):
            return build(context, builder, root, iter(cgutils.unpack_tuple(builder, args[0])))

        return root(values), generate

    return assemble


@intrinsic
def changes(_, root):
    """Each object's assigned values and deferred flags, as one tuple."""

    def names(owner):
        return owner.layout.assigned + owner.layout.refilled + owner.flags

    def generate(context, builder, signature, args):
        slots = [o.slot(builder, at, n) for o, at in root.walk(builder, args[0]) for n in names(o)]
        return context.make_tuple(builder, signature.return_type, list(map(builder.load, slots)))

    kinds = [passed(owner.slots[name]) for owner, _ in root.walk() for name in names(owner)]
    return types.BaseTuple.from_types(kinds)(root), generate


def flag_raiser(method):
    """A compiled function that notes a call of a deferred method."""

    @intrinsic
    def raise_flag(_, owner):
        def generate(context, builder, signature, args):
            builder.store(cgutils.true_bit, owner.slot(builder, args[0], flag_name(method)))
            return context.get_dummy_value()

        return types.none(owner), generate

    return raise_flag


@intrinsic
def any_deferred(_, root):
    """Whether a deferred method has been called."""

    def generate(context, builder, signature, args):
        called = cgutils.false_bit
        for owner, pointer in root.walk(builder, args[0]):
            for name in owner.flags:
                called = builder.or_(called, builder.load(owner.slot(builder, pointer, name)))
        return called

    return types.boolean(root), generate


def array_types(arrays):
    """What differs if any array's dtype, axes, order or writability does."""
    # Numba's own fingerprint leaves out the byte order.
    return compute_fingerprint(arrays), [each.dtype for each in arrays]


class LazyLibrary(codegen.JITCodeLibrary):
    """A function's code, which is linked and optimised only if somebody is to run it.

    Numba optimises each function, with all that it calls, and makes machine code of it. For a tree
    of small methods that is much of the compile time, and only the root's code is ever run.
    """

    is_built = False

    @property
    def codegen(self):
        return self._codegen if self.is_built else SimpleNamespace(set_env=lambda name, env: None)

    def add_ir_module(self, module):
        if module.name == "wrapper":
            # It only unpacks Python's arguments, which is not worth optimising.
            for function in (each for each in module.functions if not each.is_declaration):
                function.attributes.add("noinline")
                function.attributes.add("optnone")
        super().add_ir_module(module)

    def add_llvm_module(self, module):
        for function in module.functions:
            # Unlike a compiled function, a helper of Numba's may be written into many modules.
            is_helper = not function.is_declaration and "_ZN" not in function.name
            if is_helper and function.linkage == llvmlite.binding.Linkage.external:
                function.linkage = "weak_odr"
        self._final_module.link_in(module)

    def finalize(self):
        self._finalized = True

    def get_pointer_to_function(self, name):
        if any(function.name == name for function in self.get_defined_functions()):
            self.build()
        return super().get_pointer_to_function(name) if self.is_built else 0

    def _get_module_for_linking(self):
        """Other people's compiled functions share Numba's implementations with ours."""
        self.build()
        return super()._get_module_for_linking()

    def needs(self, found):
        """Add each library that this one calls, however indirectly, to a dict."""
        for library in self._linking_libraries:
            if library not in found:
                is_lazy = isinstance(library, LazyLibrary) and not library.is_built
                found[library] = (
                    library._final_module if is_lazy else library._get_module_for_linking()
                )
                if is_lazy:
                    library.needs(found)
        return found

    def build(self):
        if self.is_built:
            return
        module, own = self._final_module, {each.name for each in self.get_defined_functions()}
        parts = self.needs({})
        # Built code comes last, as the linker takes from it only what is called by then.
        for library in sorted(parts, key=lambda each: parts[each] is not each._final_module):
            self._reload_init.update(library._reload_init)
            module.link_in(parts[library], preserve=True)
        for variable in list(module.global_variables):
            if variable.name.startswith(UNRESOLVED) and variable.is_declaration:
                text = RECURSION.format(variable.name, variable.name.removeprefix(UNRESOLVED))
                module.link_in(llvmlite.binding.parse_assembly(text))
        for function in self.get_defined_functions():
            if function.name not in own:
                function.linkage = "internal"
        for variable in module.global_variables:
            if variable.linkage == llvmlite.binding.Linkage.common:
                variable.linkage = "linkonce_any"  # so that an environment goes if it is unused
            elif variable.name.startswith(UNRESOLVED):
                variable.linkage, variable.name = "internal", "recursion"
        self.optimise()
        self._finalize_final_module()
        self.is_built = True
        for variable in module.global_variables:
            if (found := environment.lookup_environment(variable.name)) is not None:
                self._codegen.set_env(variable.name, found)  # `print` needs its Python objects

    def optimise(self):
        tidy = llvmlite.binding.create_new_module_pass_manager()
        for name in FIRST_PASSES.split():
            getattr(tidy, f"add_{name}_pass")()
        tidy.run(self._final_module, self._codegen._pass_builder())
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)
        self._final_module.verify()


class Call(NamedTuple):
    """A call in a user's function. Its arguments are variables, constants or other calls."""

    function: Any
    arguments: list[Any]
    keywords: dict[str, Any] = {}  # noqa: RUF012


class Inlined(NamedTuple):
    """A function without globals, whose code takes the place of its call."""

    function: Any


class Variable:
    """A value that is known only when the code runs."""

    def __init__(self, rewriter, name):
        self.rewriter, self.name, self.source = rewriter, name, rewriter.source_of(name)
        operation = getattr(self.source, "op", "")
        self.origin = {"binop": "arithmetic", "unary": "negation", "build_list": "list"}.get(
            operation
        )
        if operation == "call" and rewriter.generator_in(self.source):
            self.origin = "generator"

    def may_be_none(self):
        """If this is a field of `self`, have it read with its None, and say so."""
        is_field = getattr(self.source, "op", None) == "getattr" and self.rewriter.is_self(
            self.source.value
        )
        if is_field:
            self.source.attr = self.source.attr.removesuffix(OR_NONE) + OR_NONE
        return is_field


def part_of(node, name):
    """An attribute of one of Numba's steps, or None. An expression raises KeyError for none."""
    return node._kws.get(name) if isinstance(node, steps.Expr) else getattr(node, name, None)


def read_by(step):
    """The variables that one of Numba's statements reads."""
    node = step.value if isinstance(step, steps.Assign) else step
    if isinstance(node, steps.Var):
        return [node]
    return node.list_vars() if isinstance(node, steps.Inst) else []


def reads_at_once(function, generator):
    """Whether a list can stand for a generator: it is read to its end, or calls nothing of ours."""
    code = list(dis.get_instructions(generator))
    calls = sum(step.opname in ("CALL", "CALL_KW", "CALL_FUNCTION_EX") for step in code)
    plain = sum(step.opname == "LOAD_GLOBAL" and step.argval in ("len", "abs") for step in code)
    if any(function is each for each in (any, all, next)):
        return calls == plain
    return any(function is each for each in (sum, max, min, list, sorted, set))


class Rewriter:
    """Changes a user's function before Numba types it. `rule` may give a `Call` for another."""

    def __init__(self, function, rule):
        self.function, self.rule, self.unconsumed = function, rule, {}
        self.replacements: list[tuple[Any, Any]] = []
        self.assignments: dict[str, list[Any]] = {}
        for block in function.blocks.values():
            for step in block.find_insts(steps.Assign):
                self.assignments.setdefault(step.target.name, []).append(step)

    @property
    def place(self):
        return f"{self.loc.filename}, line {self.loc.line}"

    def definitions(self, variable, through_names=False):
        """The steps that may give a variable its value. Across a branch, it is only copied."""
        found, waiting, seen = [], [variable], set()
        while waiting:
            if (each := waiting.pop()).name not in seen:
                if not (through_names or each.is_temp):
                    return []
                seen.add(each.name)
                for step in self.assignments.get(each.name, ()):
                    if isinstance(step.value, steps.Var):
                        waiting.append(step.value)
                    else:
                        found.append(step)
        return found

    def source_of(self, variable):
        """The expression that gives a variable its value, if there is just one."""
        found = self.definitions(variable, through_names=True)
        return found[0].value if len(found) == 1 else None

    def is_self(self, variable):
        return part_of(self.source_of(variable), "name") == "self"

    def chain(self, variable):
        """The steps of a dotted name that nothing else uses, and the constant that it means."""
        if len(found := self.definitions(variable)) != 1:
            return [], None
        source = found[0].value
        if isinstance(source, steps.Const | steps.Global):
            return found, source.value
        if getattr(source, "op", None) == "getattr":
            before, owner = self.chain(source.value)
            if before and not isinstance(owner, np.ndarray | tuple) and hasattr(owner, source.attr):
                return [*before, *found], getattr(owner, source.attr)
        return [], None

    def generator_in(self, call):
        code = part_of(self.source_of(call.func), "code")
        return code if code and code.co_name == "<genexpr>" else None

    def argument(self, variable):
        found, value = self.chain(variable)
        is_constant = found and isinstance(value, int | float | str | type | None)
        return value if is_constant else Variable(self, variable)

    def rewrite(self):
        for block in self.function.blocks.values():
            self.scope, self.body = block.scope, []
            for step in block.body:
                self.loc = step.loc
                if isinstance(step, steps.SetAttr) and self.is_self(step.target):
                    step.attr += OR_NONE
                    Variable(self, step.value).may_be_none()
                elif isinstance(step, steps.Assign) and isinstance(step.value, steps.Expr):
                    self.rewrite_expression(step)
                self.body.append(step)
            block.body = self.body
        for step, value in self.replacements:
            step.value = value
        if self.unconsumed:
            self.loc = self.unconsumed.popitem()[1]
            raise Uncompilable("this generator may not be read at once; write it as a list or loop")
        if self.function.func_id.code.co_name == "<genexpr>":
            self.collect_yields()
        self.guard_unbound_locals()
        self.function._definitions = ir_utils.build_definitions(self.function.blocks)

    def rewrite_expression(self, step):
        expression, unused, keywords = step.value, [], {}
        if expression.op in ("binop", "inplace_binop"):
            function, given = expression.fn, [expression.lhs, expression.rhs]
        elif expression.op == "unary":
            function, given = expression.fn, [expression.value]
        elif expression.op == "call" and not (expression.vararg or expression.varkwarg):
            if self.generator_in(expression):
                self.unconsumed[step.target.name] = step.loc
            (unused, function), given = self.chain(expression.func), expression.args
            keywords, method = dict(expression.kws), self.source_of(expression.func)
            is_method = getattr(method, "op", None) == "getattr" and self.definitions(
                expression.func
            )
            if not unused and is_method and not self.is_self(method.value):
                unused = self.definitions(expression.func)
                function, given = method.attr, [method.value, *given]
            for each in (each for each in given if each.name in self.unconsumed):
                if reads_at_once(function, self.generator_in(self.source_of(each))):
                    del self.unconsumed[each.name]
        else:
            return
        keywords = {name: self.argument(each) for name, each in keywords.items()}
        call = Call(function, list(map(self.argument, given)), keywords)
        if call := self.rule(call, self.place):
            self.replacements.append((step, self.emit(call)))
            self.replacements += [(each, steps.Const(None, each.loc)) for each in unused]

    def guard_unbound_locals(self):
        """Numba reads 0 from a local that has no value yet, so such locals get a flag."""
        blocks = self.function.blocks
        uses = analysis.compute_use_defs(blocks)
        needed, before = dict(uses.usemap), None
        while needed != before:
            before = dict(needed)
            for label, block in blocks.items():
                later = set().union(*(needed[each] for each in block.terminator.get_targets()))
                needed[label] = needed[label] | (later - uses.defmap[label])
        names = sorted(name for name in needed[min(blocks)] if not name.startswith("$"))
        flags = {name: self.scope.redefine("is_bound", self.loc) for name in names}
        for label, block in blocks.items():
            self.body = []
            for flag in flags.values() if label == min(blocks) else ():
                self.body.append(steps.Assign(steps.Const(False, block.loc), flag, block.loc))
            for step in block.body:
                self.loc = step.loc
                for name in (each.name for each in read_by(step) if each.name in flags):
                    reason = f"{self.place}: {name!r} is read before it has a value"
                    self.emit(Call(require, [flags[name], reason]))
                self.body.append(step)
                if isinstance(step, steps.Assign) and (flag := flags.get(step.target.name)):
                    self.body.append(steps.Assign(steps.Const(True, self.loc), flag, self.loc))
            block.body = self.body

    def emit(self, node):
        """Add the steps that compute something, and return their variable."""
        if isinstance(node, steps.Var):
            return node
        if isinstance(node, Variable):
            return node.name
        if isinstance(node, Call):
            keywords = [(name, self.emit(each)) for name, each in node.keywords.items()]
            arguments = [self.emit(each) for each in node.arguments]
            value = steps.Expr.call(self.emit(node.function), arguments, keywords, self.loc)
        elif isinstance(node, Inlined):
            value = steps.Expr.make_function(None, node.function.__code__, None, None, self.loc)
        elif isinstance(node, int | float | str | None):
            value = steps.Const(node, self.loc)
        else:
            value = steps.Global(getattr(node, "__name__", "function"), node, self.loc)
        return self.assign(value)

    def assign(self, value):
        target = self.scope.make_temp(self.loc)
        self.body.append(steps.Assign(value, target, self.loc))
        return target

    def collect_yields(self):
        """Make a generator expression a list comprehension, which Numba can inline."""
        function, items = self.function, None
        for _, block in sorted(function.blocks.items()):
            self.body = []
            items = items or self.assign(steps.Expr.build_list([], block.loc))
            for step in block.body:
                value, self.loc = getattr(step, "value", None), step.loc
                if isinstance(value, steps.Yield):
                    append = self.assign(steps.Expr.getattr(items, "append", self.loc))
                    step.value = steps.Expr.call(append, [value.value], (), self.loc)
                elif isinstance(step, steps.Return):
                    step.value = self.assign(steps.Expr.cast(items, self.loc))
                self.body.append(step)
            block.body = self.body
        function.is_generator = function.func_id.is_generator = False


class Scalar(IntEnum):
    """Whether Python would hold a number as NumPy's scalar. Compiled types do not tell."""

    PYTHONS_CONSTANT = 0
    UNKNOWN = 1
    MAYBE_NUMPYS = 2
    NUMPYS = 3


TO_PYTHONS = {"int", "float", "len", "range", "round", "shape", "size", "ndim"}
TO_NUMPYS = {"sum", "max", "min", "argmax", "argmin"}


class Step(NamedTuple):
    """One typed operation: the types that it is given, and those that it casts them to."""

    operation: str
    name: str
    given: list[Any]
    wanted: list[Any]
    function: Any
    result: Any
    scalars: Iterator[Scalar]


def at_most_maybe(scalars):
    return min(max([Scalar.UNKNOWN, *scalars]), Scalar.MAYBE_NUMPYS)


class Checker(Rewriter):
    """Shows `rule` each typed step. It may raise, or give a test of the step's values, and why.

    It may also give a function of the operands, to take the step's place.
    """

    def __init__(self, state, rule):
        super().__init__(state.func_ir, rule)
        self.state, self.is_users = state, state.func_id.func.__globals__[IS_USERS]

    def rewrite(self):
        for block in self.function.blocks.values():
            self.scope, self.body = block.scope, []
            for step in block.body:
                self.loc = step.loc
                typed, values = self.typed(step)
                guard = typed and self.rule(typed, self.is_users)
                if callable(guard):
                    self.state.typingctx.refresh()  # the rule may have just made it
                    step.value = self.emit(Call(guard, values[:2]))
                self.body.append(step)
                if guard and not callable(guard):
                    self.emit(Call(require, [Call(guard[0], values), f"{self.place}: {guard[1]}"]))
            block.body = self.body
        self.function._definitions = ir_utils.build_definitions(self.function.blocks)

    def typed(self, step):
        """The statement as a `Step`, with the variables that it reads and the one that it sets."""
        kinds, results = self.state.typemap, [step.target] if isinstance(step, steps.Assign) else []
        node = step.value if results else step
        operation = getattr(node, "op", type(node).__name__.lower()).removeprefix("static")
        if not (given := read_by(step)):
            return None, []
        signature = None if isinstance(node, steps.Var) else self.state.calltypes.get(node)
        function, name = part_of(node, "fn"), part_of(node, "attr") or ""
        if operation == "call":
            callee, given = kinds[node.func.name], [*node.args, *dict(node.kws).values()]
            if isinstance(callee, Method | types.Dispatcher):
                return None, []
            function = getattr(callee, "typing_key", "")
        elif "setitem" in operation:
            given = [node.target, part_of(node, "index_var") or node.index, node.value]
        elif operation == "setattr":
            given = [node.target, node.value]
        elif "getitem" in operation:
            given = [node.value]
        elif "binop" in operation:
            given = [node.lhs, node.rhs]
        if function:
            key = function[-1] if type(function) is tuple else function
            name = str(getattr(key, "__name__", key)).rpartition(".")[2]
        owner = [signature.recvr] if signature and signature.recvr else []
        read = owner + [kinds[each.name] for each in given]
        wanted = [*owner, *signature.args] if signature else read
        result = kinds[step.target.name] if results else None
        result = self.state.return_type if operation == "cast" else result
        scalars = (self.scalar(each, set()) for each in given)
        typed = Step(operation, name.removesuffix(OR_NONE), read, wanted, function, result, scalars)
        method = self.source_of(node.func) if owner and operation == "call" else None
        receiver = [part_of(method, "value")] if getattr(method, "op", None) == "getattr" else []
        return read and typed, receiver + given + results

    def scalar(self, variable, seen):
        """What this function shows of where a number comes from."""
        if variable.name in seen or isinstance(self.state.typemap[variable.name], types.Array):
            return Scalar.UNKNOWN
        seen.add(variable.name)
        found = {self.scalar_of(step, seen) for step in self.assignments.get(variable.name, ())}
        return found.pop() if len(found) == 1 else at_most_maybe(found)

    def scalar_of(self, step, seen):
        if isinstance(step.value, steps.Const | steps.Global | steps.FreeVar):
            is_numpys = isinstance(step.value.value, np.generic)
            return Scalar.NUMPYS if is_numpys else Scalar.PYTHONS_CONSTANT
        typed, values = self.typed(step)
        if not typed or typed.name in TO_PYTHONS:
            return Scalar.UNKNOWN
        is_number = isinstance(typed.result, types.Number)
        arrays = [each for each in typed.given if isinstance(each, types.Array)]
        if arrays and is_number and ("getitem" in typed.operation or typed.name in TO_NUMPYS):
            return Scalar.NUMPYS
        if GENERATOR in typed.given or any(is_number or a.dtype == types.int64 for a in arrays):
            return Scalar.MAYBE_NUMPYS
        found = {self.scalar(each, seen) for each in values[:-1]}
        return max(found) if typed.operation in ("var", "binop", "unary") else at_most_maybe(found)

    def assign(self, value):
        target, kinds = self.scope.redefine("$guard", self.loc), self.state.typemap
        if isinstance(value, steps.Expr):
            given = tuple(kinds[each.name] for each in value.args)
            call = self.state.typingctx.resolve_function_type(kinds[value.func.name], given, {})
            self.state.calltypes[value], kinds[target.name] = call, call.return_type
        else:
            literal = types.maybe_literal(value.value)
            kinds[target.name] = literal or self.state.typingctx.resolve_value_type(value.value)
        self.body.append(steps.Assign(value, target, self.loc))
        return target


unfinished: list[tuple[str, int]] = []
"""Where the functions begin whose typing is under way, or has failed."""


def places_in(frames):
    """The lines that Numba was compiling in these frames. Both have the innermost first."""
    places, functions = [], []
    for frame, _ in frames:
        local = frame.f_locals
        for loc in (local.get("loc"), getattr(local.get("self"), "__dict__", {}).get("loc")):
            if isinstance(loc, steps.Loc) and loc.line:
                places.append((loc.filename, loc.line))
        if code := getattr(local.get("func"), "__code__", None):
            functions.append((code.co_filename, code.co_firstlineno))
    return places + functions + unfinished[::-1]


@contextmanager
def replaced(owner, name, value):
    original = getattr(owner, name)
    setattr(owner, name, value)
    try:
        yield original
    finally:
        setattr(owner, name, original)


@contextmanager
def compiling(rule, check):
    """While this lasts, Numba rewrites users' functions, checks ours too, and builds lazily.

    It has no option that reaches inner functions or its own implementations, so three of its
    attributes are replaced for the while, under the lock that all its compiling takes.
    """

    def interpret(self, bytecode):
        function = numbas_interpret(self, bytecode)
        if bytecode.func_id.func.__globals__.get(IS_USERS):
            Rewriter(function, rule).rewrite()
            cpu_target.typing_context.refresh()  # the rule may have made new overloads
        return function

    def infer(self, state):
        unfinished.append((state.func_ir.loc.filename, state.func_ir.loc.line))
        has_changed = numbas_infer(self, state)
        unfinished.remove((state.func_ir.loc.filename, state.func_ir.loc.line))
        if IS_USERS in state.func_id.func.__globals__:
            Checker(state, check).rewrite()
        return has_changed

    collects = gc.isenabled()
    unfinished.clear()
    ready_context().refresh()  # Numba's runtime is compiled once, and in full
    with (
        global_compiler_lock,
        replaced(ready_context().codegen(), "_library_class", LazyLibrary),
        replaced(interpreter.Interpreter, "interpret", interpret) as numbas_interpret,
        replaced(typed_passes.NopythonTypeInference, "run_pass", infer) as numbas_infer,
    ):
        gc.disable()  # it would take a tenth of the time, and find next to nothing
        try:
            yield
        finally:
            if collects:
                gc.enable()


def machine_description():
    """What compiled code depends on besides its source: the platform and the CPU's features."""
    return cpu_target.target_context.codegen().magic_tuple()


def freeze(result):
    """A compile result as bytes, or None if it holds addresses of this process."""
    library = result.library
    if library.has_dynamic_globals:
        return None
    symbols = [
        each.name for each in library._final_module.functions if each.name.startswith(LINKED)
    ]
    # Numba also stores the module, to link it into others. Only its entry's name is needed.
    entry = f'define void @"{result.fndesc.llvm_cpython_wrapper_name}"() {{ ret void }}'
    library._shared_module = llvmlite.binding.parse_assembly(entry)
    return serialize.dumps((symbols, result._reduce()))


@cache
def ready_context():
    """Numba's context, ready to load cached code. Loading all its parts would take far longer."""
    for name, address in _nrt_python.c_helpers.items():
        llvmlite.binding.add_symbol(name if name.startswith("_") else f"NRT_{name}", address)
    return cpu_target.target_context


def thaw(frozen):
    """The compile result that `freeze` stored."""
    symbols, parts = pickle.loads(frozen)
    for symbol in symbols:
        link(symbol)
    with global_compiler_lock:
        return compiler.CompileResult._rebuild(ready_context(), *parts)
