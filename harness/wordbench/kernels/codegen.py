"""What the instructions of `simd` are written with: numba's type for registers, and LLVM."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import models, register_model

LANES = 16 if "+avx512f" in cpu_target.target_context.codegen().magic_tuple()[2] else 8

INT = ir.IntType(32)
FLOATS = ir.VectorType(ir.FloatType(), LANES)
INTS = ir.VectorType(INT, LANES)

intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = extending.intrinsic


class Bundle(types.Type):  # type: ignore[misc]
    def __init__(self, count: int) -> None:
        self.count = count
        super().__init__(f"Vector{count}x{LANES}")


@register_model(Bundle)
class _BundleModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, bundle: Bundle) -> None:
        super().__init__(manager, bundle, ir.ArrayType(FLOATS, bundle.count))


class Code:
    """What an instruction is written with: LLVM's builder, and its arguments by position."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        self.context, self.builder = context, builder
        self.types, self.values = signature.args, values

    def number(self, position: int, wanted: Any) -> Any:
        return self.context.cast(self.builder, self.values[position], self.types[position], wanted)

    def splat(self, value: Any) -> Any:
        empty = ir.Constant(ir.VectorType(value.type, LANES), ir.Undefined)
        first = self.builder.insert_element(empty, value, INT(0))
        return self.shuffle(first, first, [0] * LANES)

    def shuffle(self, left: Any, right: Any, lanes: list[int]) -> Any:
        mask = ir.Constant(ir.VectorType(INT, len(lanes)), lanes)
        return self.builder.shuffle_vector(left, right, mask)

    def registers(self, position: int, count: int = 1) -> list[Any]:
        """Return an argument's registers, with a single one or a number repeated `count` times."""
        if isinstance(self.types[position], Bundle):
            held = cgutils.unpack_tuple(self.builder, self.values[position])
        else:
            held = [self.splat(self.number(position, types.float32))]
        return list(held * count if len(held) == 1 else held)

    def array(self, position: int) -> Any:
        make = self.context.make_array(self.types[position])
        return make(self.context, self.builder, self.values[position])

    def check_bounds(self, array: Any, index: Any, length: int) -> None:
        if length and self.context.enable_boundscheck:
            for end in (index, self.builder.add(index, index.type(length - 1))):
                with self.builder.if_then(self.builder.icmp_unsigned(">=", end, array.nitems)):
                    error = ("a SIMD access is out of bounds",)
                    self.context.call_conv.return_user_exc(self.builder, IndexError, error)

    def addresses(self, length: int, offset: Any = None) -> list[Any]:
        """Point to `length` items of the array (argument 0) at each index (argument 1)."""
        builder, index_type = self.builder, self.types[1]
        array = self.array(0)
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
            self.check_bounds(array, index, length)
            pointers.append(pointer)
        return pointers

    def call(self, name: str, result: Any, *arguments: Any) -> Any:
        signature = ir.FunctionType(result, [argument.type for argument in arguments])
        function = cgutils.get_or_insert_function(self.builder.module, signature, name)
        return self.builder.call(function, arguments)


def define(result: Any, arguments: tuple[Any, ...], write: Callable[[Code], Any]) -> Any:
    """Return the signature and the code generator that numba expects of an intrinsic."""
    if any(isinstance(each, types.Array) and each.layout != "C" for each in arguments):
        return None

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        value = write(Code(context, builder, signature, values))
        if isinstance(result, Bundle):
            return cgutils.pack_array(builder, value)
        return context.get_dummy_value() if result is types.none else value

    return result(*arguments), generate


def members(*arguments: Any) -> int:
    """Return the size of the largest bundle or tuple among the types."""
    return max(getattr(argument, "count", 1) for argument in arguments)
