"""Fixed-width vectors for kernels, as LLVM vector values.

Numba's own vectoriser cannot keep a block of sums in registers. These can, and LLVM lowers them to whatever the
CPU has (AVX-512, AVX2, NEON). Where one operand is a vector, scalars are broadcast. Indices count the elements of
a C-contiguous array or a pointer, and are not checked.
"""

import math
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from hmmrec.compiled.jit import inline

_I32 = ir.IntType(32)


class Vector(types.Type):
    def __init__(self, dtype: Any, lanes: int) -> None:
        self.dtype, self.lanes = dtype, lanes
        super().__init__(f"Vector({dtype}, {lanes})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, ir.VectorType(manager.lookup(vector.dtype).get_value_type(), vector.lanes))


def _shuffle(builder: Any, first: Any, second: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(_I32, len(lanes)), lanes))


def _broadcast(context: Any, builder: Any, value: Any, kind: Any, vector: Vector) -> Any:
    if isinstance(kind, Vector):
        return value
    empty = ir.Constant(context.get_value_type(vector), ir.Undefined)
    one = builder.insert_element(empty, context.cast(builder, value, kind, vector.dtype), _I32(0))
    return _shuffle(builder, one, empty, [0] * vector.lanes)


def _element(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    data = array if isinstance(kind, types.CPointer) else context.make_array(kind)(context, builder, array).data
    return builder.gep(data, [index])


def _llvm(builder: Any, name: str, *operands: Any) -> Any:
    kind = operands[0].type
    signature = ir.FunctionType(kind, [kind] * len(operands))
    return builder.call(
        cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.v{kind.count}f32"), operands
    )


def _lanewise(operation: Callable[..., Any], *kinds: Any) -> Any:
    vector = next(kind for kind in kinds if isinstance(kind, Vector))

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return operation(builder, *(_broadcast(context, builder, *pair, vector) for pair in zip(values, kinds)))

    return vector(*kinds), generate


def _plus(builder: Any, a: Any, b: Any) -> Any:
    return builder.fadd(a, b)


def _larger(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


def _binary(operation: Callable[..., Any]) -> Any:
    return intrinsic(lambda typing, a, b: _lanewise(operation, a, b))


def _loader(lanes: int) -> Any:
    def load(typing: Any, array: Any, index: Any) -> Any:
        vector = Vector(array.dtype, lanes)

        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            pointer = _element(context, builder, array, *values)
            return builder.load(builder.bitcast(pointer, context.get_value_type(vector).as_pointer()), align=1)

        return vector(array, types.intp), generate

    return intrinsic(load)


def _filler(lanes: int) -> Any:
    def fill(typing: Any, value: Any) -> Any:
        vector = Vector(types.float32, lanes)
        return vector(value), lambda context, builder, _, values: _broadcast(context, builder, values[0], value, vector)

    return intrinsic(fill)


def _reducer(operation: Callable[..., Any]) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        (value,) = values
        while (lanes := value.type.count) > 1:
            halves = (list(range(lanes // 2)), list(range(lanes // 2, lanes)))
            value = operation(builder, *(_shuffle(builder, value, value, half) for half in halves))
        return builder.extract_element(value, _I32(0))

    return intrinsic(lambda typing, vector: (vector.dtype(vector), generate))


def _power_of_two(builder: Any, exponent: Any) -> Any:
    integers = ir.VectorType(_I32, exponent.type.count)
    biased = builder.add(builder.fptosi(exponent, integers), ir.Constant(integers, 127))
    return builder.bitcast(builder.shl(biased, ir.Constant(integers, 23)), exponent.type)


def _exponent(builder: Any, value: Any) -> Any:
    integers = ir.VectorType(_I32, value.type.count)
    biased = builder.lshr(builder.bitcast(value, integers), ir.Constant(integers, 23))
    return builder.sitofp(builder.sub(biased, ir.Constant(integers, 127)), value.type)


load8, load16 = _loader(8), _loader(16)
fill8, fill16 = _filler(8), _filler(16)
add, maximum = _binary(_plus), _binary(_larger)
subtract = _binary(lambda builder, a, b: builder.fsub(a, b))
multiply = _binary(lambda builder, a, b: builder.fmul(a, b))
divide = _binary(lambda builder, a, b: builder.fdiv(a, b))
total, largest = _reducer(_plus), _reducer(_larger)
multiply_add = intrinsic(lambda typing, a, b, c: _lanewise(lambda builder, *v: _llvm(builder, "fmuladd", *v), a, b, c))
sqrt = intrinsic(lambda typing, a: _lanewise(lambda builder, value: _llvm(builder, "sqrt", value), a))
_floor = intrinsic(lambda typing, a: _lanewise(lambda builder, value: _llvm(builder, "floor", value), a))
_two_to_the = intrinsic(lambda typing, a: _lanewise(_power_of_two, a))
_floor_log2 = intrinsic(lambda typing, a: _lanewise(_exponent, a))


@intrinsic
def store(typing: Any, array: Any, index: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        pointer = _element(context, builder, array, *values[:2])
        builder.store(values[2], builder.bitcast(pointer, values[2].type.as_pointer()), align=1)

    return types.void(array, types.intp, vector), generate


@intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Start to bring that element into the cache."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        pointer = builder.bitcast(_element(context, builder, array, *values), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [pointer.type, _I32, _I32, _I32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [pointer, _I32(0), _I32(3), _I32(1)])

    return types.void(array, types.intp), generate


@intrinsic
def gather(typing: Any, array: Any, rows: Any, width: Any, column: Any) -> Any:
    """The element `rows[lane] * width + column` in each lane."""
    vector = Vector(array.dtype, rows.lanes)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        start = _element(context, builder, array, values[0], values[3])
        result = ir.Constant(context.get_value_type(vector), ir.Undefined)
        for lane in map(_I32, range(vector.lanes)):
            row = builder.zext(builder.extract_element(values[1], lane), values[2].type)
            value = builder.load(builder.gep(start, [builder.mul(row, values[2])]))
            result = builder.insert_element(result, value, lane)
        return result

    return vector(array, rows, types.intp, types.intp), generate


@intrinsic
def shift(typing: Any, vector: Any) -> Any:
    """Each lane takes the value of the one before it; the first keeps its own."""
    lanes = [0, *range(vector.lanes - 1)]
    return vector(vector), lambda context, builder, _, values: _shuffle(builder, values[0], values[0], lanes)


@intrinsic
def where_greater(typing: Any, a: Any, b: Any, chosen: Any, otherwise: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *values[:2]), *values[2:])

    return chosen(a, b, chosen, otherwise), generate


@inline
def exp(x: Any) -> Any:
    """e**x for x <= 0, to a relative 4e-6; never below 2**-100, so that nothing becomes denormal."""
    power = maximum(multiply(x, 1 / math.log(2)), -100.0)
    whole = _floor(add(power, 0.5))
    rest = multiply(subtract(power, whole), math.log(2))
    series = multiply_add(multiply_add(multiply_add(rest, 1 / 120, 1 / 24), rest, 1 / 6), rest, 1 / 2)
    return multiply(multiply_add(multiply_add(series, rest, 1.0), rest, 1.0), _two_to_the(whole))


@inline
def log(x: Any) -> Any:
    """The natural logarithm of positive x, to an absolute 1e-6, from the series of atanh."""
    whole = _floor_log2(multiply(x, math.sqrt(2)))
    unit = _two_to_the(whole)
    ratio = divide(subtract(x, unit), add(x, unit))
    square = multiply(ratio, ratio)
    series = multiply_add(multiply_add(multiply_add(square, 2 / 7, 2 / 5), square, 2 / 3), square, 2.0)
    return multiply_add(whole, math.log(2), multiply(series, ratio))
