"""Explicit SIMD for numba kernels.

A `Vector` holds `LANES` floats in one register, or a bundle of several such registers. The
operators `+ - * /` work on them, a number or a single register is paired with every member of a
bundle, and `a * b + c` becomes one instruction. LLVM lowers the same code to AVX-512, AVX2 or NEON.

Arrays must be contiguous, and are addressed by flat index. A tuple of indices gives a bundle.
`NUMBA_BOUNDSCHECK=1` checks every load and store.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import models, overload, register_model
from numpy.typing import DTypeLike, NDArray

LANES = 16 if "+avx512f" in cpu_target.target_context.codegen().magic_tuple()[2] else 8
CACHE_LINE = 64

Vector = Any
"""For annotations: a register or a bundle. It exists only inside compiled code."""

intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = extending.intrinsic

_INT = ir.IntType(32)
_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTS = ir.VectorType(_INT, LANES)
_ONES, _ZEROS = _FLOATS([1.0] * LANES), _FLOATS([0.0] * LANES)
_FUSE = ("contract", "nsz")


def padded(length: int) -> int:
    """Round up to a whole number of registers."""
    return -(-length // LANES) * LANES


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike = np.float32) -> NDArray[Any]:
    """Return zeros that start on a cache line and share none with another array."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    memory = np.zeros(size + 2 * CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    return memory[start : start + size].view(dtype).reshape(shape)


class _Bundle(types.Type):  # type: ignore[misc]
    def __init__(self, count: int) -> None:
        self.count = count
        super().__init__(f"Vector{count}x{LANES}")


@register_model(_Bundle)
class _BundleModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, bundle: _Bundle) -> None:
        super().__init__(manager, bundle, ir.ArrayType(_FLOATS, bundle.count))


class _Code:
    """What an instruction is written with: LLVM's builder, and its arguments by position."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        self.context, self.builder = context, builder
        self.types, self.values = signature.args, values

    def number(self, position: int, wanted: Any) -> Any:
        return self.context.cast(self.builder, self.values[position], self.types[position], wanted)

    def splat(self, value: Any) -> Any:
        empty = ir.Constant(ir.VectorType(value.type, LANES), ir.Undefined)
        first = self.builder.insert_element(empty, value, _INT(0))
        return self.shuffle(first, first, [0] * LANES)

    def shuffle(self, left: Any, right: Any, lanes: list[int]) -> Any:
        mask = ir.Constant(ir.VectorType(_INT, len(lanes)), lanes)
        return self.builder.shuffle_vector(left, right, mask)

    def registers(self, position: int, count: int = 1) -> list[Any]:
        """Return an argument's registers, with a single one or a number repeated `count` times."""
        if isinstance(self.types[position], _Bundle):
            members = cgutils.unpack_tuple(self.builder, self.values[position])
        else:
            members = [self.splat(self.number(position, types.float32))]
        return list(members * count if len(members) == 1 else members)

    def addresses(self, length: int, offset: Any = None) -> list[Any]:
        """Point to `length` items of the array (argument 0) at each index (argument 1)."""
        builder, index_type = self.builder, self.types[1]
        array = self.context.make_array(self.types[0])(self.context, builder, self.values[0])
        if isinstance(index_type, types.BaseTuple):
            indices = zip(cgutils.unpack_tuple(builder, self.values[1]), index_type, strict=True)
        else:
            indices = zip([self.values[1]], [index_type], strict=True)
        pointers = []
        for value, value_type in indices:
            index = self.context.cast(builder, value, value_type, types.intp)
            pointer = builder.gep(array.data, [index])
            if offset is not None:
                index, pointer = builder.add(index, offset), builder.gep(pointer, [offset])
            if length and self.context.enable_boundscheck:
                last = builder.add(index, index.type(length - 1))
                for end in (index, last):
                    with builder.if_then(builder.icmp_unsigned(">=", end, array.nitems)):
                        error = ("a SIMD access is out of bounds",)
                        self.context.call_conv.return_user_exc(builder, IndexError, error)
            pointers.append(pointer)
        return pointers

    def call(self, name: str, result: Any, *arguments: Any) -> Any:
        signature = ir.FunctionType(result, [argument.type for argument in arguments])
        function = cgutils.get_or_insert_function(self.builder.module, signature, name)
        return self.builder.call(function, arguments)


def _define(result: Any, arguments: tuple[Any, ...], write: Callable[[_Code], Any]) -> Any:
    """Return the signature and the code generator that numba expects of an intrinsic."""
    if any(isinstance(each, types.Array) and each.layout != "C" for each in arguments):
        return None

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        value = write(_Code(context, builder, signature, values))
        if isinstance(result, _Bundle):
            return cgutils.pack_array(builder, value)
        return context.get_dummy_value() if result is types.none else value

    return result(*arguments), generate


def _count(*arguments: Any) -> int:
    return max(getattr(argument, "count", 1) for argument in arguments)


# Memory


@intrinsic
def load(typing: Any, array: Any, index: Any, offset: Any) -> Any:
    """Load `LANES` items from `index + offset`, as floats."""

    def write(code: _Code) -> Any:
        vector = ir.VectorType(code.context.get_data_type(array.dtype), LANES)
        loaded = [
            code.builder.load(code.builder.bitcast(pointer, vector.as_pointer()), align=1)
            for pointer in code.addresses(LANES, code.number(2, types.intp))
        ]
        if array.dtype == types.float32:
            return loaded
        convert = code.builder.sitofp if array.dtype.signed else code.builder.uitofp
        return [convert(register, _FLOATS) for register in loaded]

    return _define(_Bundle(_count(index)), (array, index, offset), write)


def _storing(accumulate: bool) -> Callable[..., Any]:
    def typed(typing: Any, array: Any, index: Any, offset: Any, value: Any) -> Any:
        def write(code: _Code) -> None:
            pointers = code.addresses(LANES, code.number(2, types.intp))
            for pointer, register in zip(pointers, code.registers(3, len(pointers)), strict=True):
                pointer = code.builder.bitcast(pointer, _FLOATS.as_pointer())
                if accumulate:
                    stored = code.builder.load(pointer, align=4)
                    register = code.builder.fadd(stored, register, flags=_FUSE)
                code.builder.store(register, pointer, align=4)

        if array.dtype != types.float32:
            return None
        return _define(types.none, (array, index, offset, value), write)

    return typed


store = intrinsic(_storing(accumulate=False))
"""`store(array, index, offset, value)`: the reverse of `load`."""

add_to = intrinsic(_storing(accumulate=True))
"""`add_to(array, index, offset, value)`: add in place. An index may occur twice in a tuple."""


@intrinsic
def spread(typing: Any, array: Any, index: Any, like: Any) -> Any:
    """Load a bundle as large as `like`, whose member j has `array[index + j]` in every lane."""

    def write(code: _Code) -> Any:
        (first,) = code.addresses(like.count)
        pointers = [code.builder.gep(first, [_INT(member)]) for member in range(like.count)]
        return [code.splat(code.builder.load(pointer)) for pointer in pointers]

    return _define(_Bundle(like.count), (array, index, like), write)


@intrinsic
def gather(typing: Any, table: Any, keys: Any, index: Any) -> Any:
    """Load `table[key]` for the `LANES` unsigned keys from `keys[index]` on."""

    def write(code: _Code) -> Any:
        builder = code.builder
        values, places = (
            code.context.make_array(code.types[i])(code.context, builder, code.values[i]).data
            for i in range(2)
        )
        first = builder.gep(places, [code.number(2, types.intp)])
        register = ir.Constant(_FLOATS, ir.Undefined)
        for lane in range(LANES):
            key = builder.zext(builder.load(builder.gep(first, [_INT(lane)])), ir.IntType(64))
            value = builder.load(builder.gep(values, [key]))
            register = builder.insert_element(register, value, _INT(lane))
        return [register]

    return _define(_Bundle(1), (table, keys, index), write)


@intrinsic
def prefetch(typing: Any, array: Any, index: Any, offset: Any) -> Any:
    """Start to fetch the cache line at `index + offset`, to be written. Any index is safe."""

    def write(code: _Code) -> None:
        for pointer in code.addresses(0, code.number(2, types.intp)):
            address = code.builder.bitcast(pointer, cgutils.voidptr_t)
            code.call("llvm.prefetch.p0", ir.VoidType(), address, _INT(1), _INT(3), _INT(1))

    return _define(types.none, (array, index, offset), write)


# Lane by lane


@intrinsic
def zeros(typing: Any, like: Any) -> Any:
    """Return as many zero registers as `like` (a number, a tuple or a bundle) has members."""
    count = _count(like)
    return _define(_Bundle(count), (like,), lambda code: [_ZEROS] * count)


def _lanewise(combine: Callable[[Any, Any, Any], Any]) -> Any:
    def typed(typing: Any, left: Any, right: Any) -> Any:
        count = _count(left, right)

        def write(code: _Code) -> Any:
            pairs = zip(code.registers(0, count), code.registers(1, count), strict=True)
            return [combine(code.builder, *pair) for pair in pairs]

        return _define(_Bundle(count), (left, right), write)

    return intrinsic(typed)


def _overload_operators(instruction: str, *operators: Callable[..., Any]) -> None:
    apply = _lanewise(lambda builder, a, b: getattr(builder, instruction)(a, b, flags=_FUSE))

    def choose(left, right):  # type: ignore[no-untyped-def]  # numba compares the signatures
        if isinstance(left, _Bundle) or isinstance(right, _Bundle):
            return lambda left, right: apply(left, right)
        return None

    for each in operators:
        overload(each, jit_options={"forceinline": True})(choose)


_overload_operators("fadd", operator.add, operator.iadd)
_overload_operators("fsub", operator.sub, operator.isub)
_overload_operators("fmul", operator.mul, operator.imul)
_overload_operators("fdiv", operator.truediv, operator.itruediv)

minimum = _lanewise(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
maximum = _lanewise(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))


at_least = _lanewise(lambda code, a, b: code.select(code.fcmp_ordered(">=", a, b), _ONES, _ZEROS))
"""`at_least(a, b)`: 1 in the lanes where a >= b, and 0 elsewhere."""


@intrinsic
def select(typing: Any, bits: Any, chosen: Any, otherwise: Any) -> Any:
    """Take lane j from `chosen` if bit j of the integer `bits` is set, else from `otherwise`."""

    def write(code: _Code) -> Any:
        each = code.splat(code.number(0, types.int32))
        own = code.builder.and_(each, _INTS([1 << lane for lane in range(LANES)]))
        mask = code.builder.icmp_unsigned("!=", own, _INTS([0] * LANES))
        return [code.builder.select(mask, *code.registers(1), *code.registers(2))]

    return _define(_Bundle(1), (bits, chosen, otherwise), write)


@intrinsic
def sqrt(typing: Any, vector: Any) -> Any:
    def write(code: _Code) -> Any:
        return [code.call(f"llvm.sqrt.v{LANES}f32", _FLOATS, each) for each in code.registers(0)]

    return _define(vector, (vector,), write)


@intrinsic
def exp2(typing: Any, power: Any) -> Any:
    """Return 2 ** power within 6e-5 of its size, for powers between -126 and 127."""

    def write(code: _Code) -> Any:
        builder = code.builder
        (x,) = code.registers(0)
        # Adding 1.5 * 2**23 rounds to an integer, and leaves it in the low bits.
        shifter = _FLOATS([1.5 * 2.0**23] * LANES)
        shifted = builder.fadd(x, shifter)
        fraction = builder.fsub(x, builder.fsub(shifted, shifter))
        series = _FLOATS([0.00961813] * LANES)
        for term in (0.05550411, 0.24022651, 0.69314718, 1.0):  # ln(2)**n / n!
            product = builder.fmul(series, fraction, flags=_FUSE)
            series = builder.fadd(product, _FLOATS([term] * LANES), flags=_FUSE)
        exponent = builder.shl(builder.bitcast(shifted, _INTS), _INTS([23] * LANES))
        return [builder.bitcast(builder.add(builder.bitcast(series, _INTS), exponent), _FLOATS)]

    return _define(_Bundle(1), (power,), write)


# Across lanes and members


@intrinsic
def fold(typing: Any, start: Any, bundle: Any) -> Any:
    """Add every member of `bundle` to the register `start`."""

    def write(code: _Code) -> Any:
        (total,) = code.registers(0)
        for member in code.registers(1):
            total = code.builder.fadd(total, member, flags=_FUSE)
        return [total]

    return _define(_Bundle(1), (start, bundle), write)


@intrinsic
def count_at_least(typing: Any, left: Any, right: Any) -> Any:
    """Count the lanes in which `left >= right`."""

    def write(code: _Code) -> Any:
        mask = code.builder.fcmp_ordered(">=", *code.registers(0), *code.registers(1))
        bits = code.builder.bitcast(mask, ir.IntType(LANES))
        return code.builder.zext(code.builder.ctpop(bits), ir.IntType(64))

    return _define(types.int64, (left, right), write)


@intrinsic
def equal_lanes(typing: Any, left: Any, right: Any) -> Any:
    """Return an integer whose bit j says whether `left == right` in lane j."""

    def write(code: _Code) -> Any:
        mask = code.builder.fcmp_ordered("==", *code.registers(0), *code.registers(1))
        return code.builder.zext(code.builder.bitcast(mask, ir.IntType(LANES)), ir.IntType(64))

    return _define(types.int64, (left, right), write)


@intrinsic
def lowest_bit(typing: Any, bits: Any) -> Any:
    def write(code: _Code) -> Any:
        return code.builder.cttz(code.number(0, types.int64), cgutils.false_bit)

    return _define(types.int64, (bits,), write)


@intrinsic
def running_sums(typing: Any, vector: Any) -> Any:
    """Lane j becomes the sum of lanes 0 to j."""

    def write(code: _Code) -> Any:
        (sums,) = code.registers(0)
        for shift in (1 << step for step in range(LANES.bit_length() - 1)):
            lanes = [LANES - shift + lane for lane in range(LANES)]
            sums = code.builder.fadd(sums, code.shuffle(_ZEROS, sums, lanes))
        return [sums]

    return _define(_Bundle(1), (vector,), write)


@intrinsic
def lane(typing: Any, vector: Any, number: Any) -> Any:
    def write(code: _Code) -> Any:
        return code.builder.extract_element(*code.registers(0), code.number(1, types.int32))

    return _define(types.float32, (vector, number), write)


@intrinsic
def store_sums(typing: Any, array: Any, index: Any, first: Any, second: Any) -> Any:
    """Write 16 floats: the sum over the lanes of each member of two bundles of up to 8.

    The sums of `first` start at `index` and those of `second` at `index + 8`.
    """

    def merge(code: _Code, left: Any, right: Any, span: int) -> Any:
        # Halve the lanes that two registers need, and interleave them in runs of `span`.
        if left is None:
            return None
        right = left if right is None else right
        lanes = range(LANES)
        kept = code.shuffle(left, right, [i + LANES * bool(i & span) for i in lanes])
        moved = code.shuffle(left, right, [(i ^ span) + LANES * bool(i & span) for i in lanes])
        return code.builder.fadd(kept, moved)

    def write(code: _Code) -> None:
        level = [
            member for position in (2, 3) for member in (code.registers(position) + [None] * 8)[:8]
        ]
        span = 1
        while span < LANES:
            level = [merge(code, level[i], level[i + 1], span) for i in range(0, len(level), 2)]
            span *= 2
        (start,) = code.addresses(16)
        registers = code.builder.bitcast(start, _FLOATS.as_pointer())
        for number, register in enumerate(level):
            code.builder.store(register, code.builder.gep(registers, [_INT(number)]), align=4)

    return _define(types.none, (array, index, first, second), write)
