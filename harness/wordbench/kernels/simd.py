"""Explicit SIMD for numba kernels.

A `Vector` holds `LANES` floats in one register, or a bundle of several such registers. The
operators `+ - * /` work on them, a number or a single register is paired with every member of a
bundle, and `a * b + c` becomes one instruction. LLVM lowers the same code to AVX-512, AVX2 or NEON.

Arrays must be contiguous, and are addressed by flat index. A tuple of indices gives a bundle.
`NUMBA_BOUNDSCHECK=1` checks every load and store.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import overload
from numpy.typing import DTypeLike, NDArray

from wordbench.kernels.codegen import FLOATS, INT, INTS, Bundle, Code, define, intrinsic, members
from wordbench.kernels.codegen import LANES as LANES

CACHE_LINE = 64

Vector = Any
"""For annotations: a register or a bundle. It exists only inside compiled code."""

_ZEROS = FLOATS([0.0] * LANES)
_FUSE = ("contract", "nsz")


def padded(length: int) -> int:
    """Round up to a whole number of registers."""
    return -(-length // LANES) * LANES


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike = np.float32) -> NDArray[Any]:
    """Return zeros that start on a cache line and share none with another array."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(size + 2 * CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    return memory[start : start + size].view(dtype).reshape(shape)


# Memory


@intrinsic
def load(typing: Any, array: Any, index: Any, offset: Any) -> Any:
    """Load `LANES` items from `index + offset`, as floats."""

    def write(code: Code) -> Any:
        vector = ir.VectorType(code.context.get_data_type(array.dtype), LANES)
        loaded = [
            code.builder.load(code.builder.bitcast(pointer, vector.as_pointer()), align=1)
            for pointer in code.addresses(LANES, code.number(2, types.intp))
        ]
        if array.dtype == types.float32:
            return loaded
        convert = code.builder.sitofp if array.dtype.signed else code.builder.uitofp
        return [convert(register, FLOATS) for register in loaded]

    return define(Bundle(members(index)), (array, index, offset), write)


def _storing(accumulate: bool) -> Callable[..., Any]:
    def typed(typing: Any, array: Any, index: Any, offset: Any, value: Any) -> Any:
        def write(code: Code) -> None:
            pointers = code.addresses(LANES, code.number(2, types.intp))
            for pointer, register in zip(pointers, code.registers(3, len(pointers)), strict=True):
                pointer = code.builder.bitcast(pointer, FLOATS.as_pointer())
                if accumulate:
                    stored = code.builder.load(pointer, align=4)
                    register = code.builder.fadd(stored, register, flags=_FUSE)
                code.builder.store(register, pointer, align=4)

        if array.dtype != types.float32:
            return None
        return define(types.none, (array, index, offset, value), write)

    return typed


store = intrinsic(_storing(accumulate=False))
"""`store(array, index, offset, value)`: the reverse of `load`."""

add_to = intrinsic(_storing(accumulate=True))
"""`add_to(array, index, offset, value)`: add in place. An index may occur twice in a tuple."""


@intrinsic
def spread(typing: Any, array: Any, index: Any, like: Any) -> Any:
    """Load a bundle as large as `like`, whose member j has `array[index + j]` in every lane."""

    def write(code: Code) -> Any:
        (first,) = code.addresses(like.count)
        pointers = [code.builder.gep(first, [INT(member)]) for member in range(like.count)]
        return [code.splat(code.builder.load(pointer)) for pointer in pointers]

    return define(Bundle(like.count), (array, index, like), write)


@intrinsic
def gather(typing: Any, table: Any, keys: Any, index: Any) -> Any:
    """Load `table[key]` for the `LANES` unsigned keys from `keys[index]` on."""

    def write(code: Code) -> Any:
        builder, values, places = code.builder, code.array(0), code.array(1)
        code.check_bounds(places, code.number(2, types.intp), LANES)
        first = builder.gep(places.data, [code.number(2, types.intp)])
        register = ir.Constant(FLOATS, ir.Undefined)
        for lane in range(LANES):
            key = builder.zext(builder.load(builder.gep(first, [INT(lane)])), ir.IntType(64))
            code.check_bounds(values, key, 1)
            value = builder.load(builder.gep(values.data, [key]))
            register = builder.insert_element(register, value, INT(lane))
        return [register]

    return define(Bundle(1), (table, keys, index), write)


@intrinsic
def prefetch(typing: Any, array: Any, index: Any, offset: Any) -> Any:
    """Start to fetch the cache line at `index + offset`, to be written. Any index is safe."""

    def write(code: Code) -> None:
        for pointer in code.addresses(0, code.number(2, types.intp)):
            address = code.builder.bitcast(pointer, cgutils.voidptr_t)
            code.call("llvm.prefetch.p0", ir.VoidType(), address, INT(1), INT(3), INT(1))

    return define(types.none, (array, index, offset), write)


# Lane by lane


@intrinsic
def zeros(typing: Any, like: Any) -> Any:
    """Return as many zero registers as `like` (a number, a tuple or a bundle) has members."""
    count = members(like)
    return define(Bundle(count), (like,), lambda code: [_ZEROS] * count)


def _lanewise(combine: Callable[[Any, Any, Any], Any]) -> Any:
    def typed(typing: Any, left: Any, right: Any) -> Any:
        count = members(left, right)

        def write(code: Code) -> Any:
            pairs = zip(code.registers(0, count), code.registers(1, count), strict=True)
            return [combine(code.builder, *pair) for pair in pairs]

        return define(Bundle(count), (left, right), write)

    return intrinsic(typed)


def _overload_operators(instruction: str, *operators: Callable[..., Any]) -> None:
    apply = _lanewise(lambda builder, a, b: getattr(builder, instruction)(a, b, flags=_FUSE))

    def choose(left, right):  # type: ignore[no-untyped-def]  # numba compares the signatures
        if isinstance(left, Bundle) or isinstance(right, Bundle):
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


@intrinsic
def tally(typing: Any, counts: Any, left: Any, right: Any) -> Any:
    """Add 1 to `counts` in the lanes where `left >= right`.

    They start as `zeros`, and only `tallied` reads them: they are integers, which add up sooner.
    """

    def write(code: Code) -> Any:
        builder = code.builder
        mask = builder.fcmp_ordered(">=", *code.registers(1), *code.registers(2))
        total = builder.add(builder.bitcast(*code.registers(0), INTS), builder.zext(mask, INTS))
        return [builder.bitcast(total, FLOATS)]

    return define(Bundle(1), (counts, left, right), write)


@intrinsic
def tallied(typing: Any, counts: Any, lane: Any) -> Any:
    def write(code: Code) -> Any:
        integers = code.builder.bitcast(*code.registers(0), INTS)
        return code.builder.extract_element(integers, code.number(1, types.int32))

    return define(types.uint32, (counts, lane), write)


@intrinsic
def select(typing: Any, bits: Any, chosen: Any, otherwise: Any) -> Any:
    """Take lane j from `chosen` if bit j of the integer `bits` is set, else from `otherwise`."""

    def write(code: Code) -> Any:
        each = code.splat(code.number(0, types.int32))
        own = code.builder.and_(each, INTS([1 << lane for lane in range(LANES)]))
        mask = code.builder.icmp_unsigned("!=", own, INTS([0] * LANES))
        return [code.builder.select(mask, *code.registers(1), *code.registers(2))]

    return define(Bundle(1), (bits, chosen, otherwise), write)


@intrinsic
def sqrt(typing: Any, vector: Any) -> Any:
    def write(code: Code) -> Any:
        return [code.call(f"llvm.sqrt.v{LANES}f32", FLOATS, each) for each in code.registers(0)]

    return define(vector, (vector,), write)


@intrinsic
def exp2(typing: Any, power: Any) -> Any:
    """Return 2 ** power within 6e-5 of its size, for powers between -126 and 127."""

    def write(code: Code) -> Any:
        builder = code.builder
        (x,) = code.registers(0)
        # Adding 1.5 * 2**23 rounds to an integer, and leaves it in the low bits.
        shifter = FLOATS([1.5 * 2.0**23] * LANES)
        shifted = builder.fadd(x, shifter)
        fraction = builder.fsub(x, builder.fsub(shifted, shifter))
        series = FLOATS([0.00961813] * LANES)
        for term in (0.05550411, 0.24022651, 0.69314718, 1.0):  # ln(2)**n / n!
            product = builder.fmul(series, fraction, flags=_FUSE)
            series = builder.fadd(product, FLOATS([term] * LANES), flags=_FUSE)
        exponent = builder.shl(builder.bitcast(shifted, INTS), INTS([23] * LANES))
        return [builder.bitcast(builder.add(builder.bitcast(series, INTS), exponent), FLOATS)]

    return define(Bundle(1), (power,), write)


# Across lanes and members


@intrinsic
def fold(typing: Any, start: Any, bundle: Any) -> Any:
    """Add every member of `bundle` to the register `start`."""

    def write(code: Code) -> Any:
        (total,) = code.registers(0)
        for member in code.registers(1):
            total = code.builder.fadd(total, member, flags=_FUSE)
        return [total]

    return define(Bundle(1), (start, bundle), write)


@intrinsic
def count_at_least(typing: Any, left: Any, right: Any) -> Any:
    """Count the lanes in which `left >= right`."""

    def write(code: Code) -> Any:
        mask = code.builder.fcmp_ordered(">=", *code.registers(0), *code.registers(1))
        bits = code.builder.bitcast(mask, ir.IntType(LANES))
        return code.builder.zext(code.builder.ctpop(bits), ir.IntType(64))

    return define(types.int64, (left, right), write)


@intrinsic
def equal_lanes(typing: Any, left: Any, right: Any) -> Any:
    """Return an integer whose bit j says whether `left == right` in lane j."""

    def write(code: Code) -> Any:
        mask = code.builder.fcmp_ordered("==", *code.registers(0), *code.registers(1))
        return code.builder.zext(code.builder.bitcast(mask, ir.IntType(LANES)), ir.IntType(64))

    return define(types.int64, (left, right), write)


@intrinsic
def lowest_bit(typing: Any, bits: Any) -> Any:
    def write(code: Code) -> Any:
        return code.builder.cttz(code.number(0, types.int64), cgutils.false_bit)

    return define(types.int64, (bits,), write)


@intrinsic
def running_sums(typing: Any, vector: Any) -> Any:
    """Lane j becomes the sum of lanes 0 to j."""

    def write(code: Code) -> Any:
        (sums,) = code.registers(0)
        for shift in (1 << step for step in range(LANES.bit_length() - 1)):
            lanes = [LANES - shift + lane for lane in range(LANES)]
            sums = code.builder.fadd(sums, code.shuffle(_ZEROS, sums, lanes))
        return [sums]

    return define(Bundle(1), (vector,), write)


@intrinsic
def lane(typing: Any, vector: Any, number: Any) -> Any:
    def write(code: Code) -> Any:
        return code.builder.extract_element(*code.registers(0), code.number(1, types.int32))

    return define(types.float32, (vector, number), write)


@intrinsic
def store_sums(typing: Any, array: Any, index: Any, first: Any, second: Any) -> Any:
    """Write 16 floats: the sum over the lanes of each member of two bundles of up to 8.

    The sums of `first` start at `index` and those of `second` at `index + 8`.
    """

    def merge(code: Code, left: Any, right: Any, span: int) -> Any:
        # Halve the lanes that two registers need, and interleave them in runs of `span`.
        if left is None:
            return None
        right = left if right is None else right
        lanes = range(LANES)
        kept = code.shuffle(left, right, [i + LANES * bool(i & span) for i in lanes])
        moved = code.shuffle(left, right, [(i ^ span) + LANES * bool(i & span) for i in lanes])
        return code.builder.fadd(kept, moved)

    def write(code: Code) -> None:
        level = [
            member for position in (2, 3) for member in (code.registers(position) + [None] * 8)[:8]
        ]
        span = 1
        while span < LANES:
            level = [merge(code, level[i], level[i + 1], span) for i in range(0, len(level), 2)]
            span *= 2
        (start,) = code.addresses(16)
        registers = code.builder.bitcast(start, FLOATS.as_pointer())
        for number, register in enumerate(level):
            code.builder.store(register, code.builder.gep(registers, [INT(number)]), align=4)

    return define(types.none, (array, index, first, second), write)
