"""SIMD vectors for the kernels. One instruction works on every element (*lane*) of a vector.

Numba vectorises only simple loops, so the searches use LLVM's own vector types
directly. Nothing here names an instruction: LLVM turns each operation into AVX-512, AVX2 or NEON,
whichever the processor has. Inside a kernel, `+ - * < <= > ==`, `abs`, `min` and `max` work
lane by lane, with a number on the right standing for itself in every lane. They round exactly as
they do on single numbers. Loads and stores check no bounds: callers pad their arrays.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

Typed = Any  # what numba asks of an intrinsic: its signature, and a function that writes its code
intrinsic: Any = extending.intrinsic  # its callers pass one argument fewer than mypy would expect

CPU_FEATURES = cpu_target.target_context.codegen().magic_tuple()[2].split(",")
HAS_WIDE_REGISTERS = "+avx512bw" in CPU_FEATURES
_I32, _I64 = ir.IntType(32), ir.IntType(64)


def aligned(rows: int, columns: int, dtype: type) -> NDArray:
    """An empty table that starts on a cache line, so that its vectors need not straddle two."""
    space: NDArray = np.empty(rows * columns + 64, dtype)
    return np.ndarray((rows, columns), dtype, space, -space.ctypes.data % 64)


class Vector(types.Type):
    """The type of `lanes` numbers, or truth values, held in registers."""

    def __init__(self, dtype: types.Type, lanes: int) -> None:
        self.dtype, self.lanes = dtype, lanes
        super().__init__(f"Vector({dtype}, {lanes})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        lane = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(lane, vector.lanes))


def _call(builder: Any, name: str, result: ir.Type, *args: Any) -> Any:
    """Call the LLVM intrinsic `name` for the vector type of the first argument."""
    lane, lanes = args[0].type.element, args[0].type.count
    name = f"llvm.{name}.v{lanes}{lane.intrinsic_name}"
    signature = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), args)


def pick_lanes(builder: Any, vector: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_I32, len(lanes))(lanes))


def broadcast(context: Any, builder: Any, value: Any, given: types.Type, vector: Vector) -> Any:
    if given == vector:
        return value
    value = context.cast(builder, value, given, vector.dtype)
    first = builder.insert_element(context.get_value_type(vector)(ir.Undefined), value, _I32(0))
    return pick_lanes(builder, first, [0] * vector.lanes)


def _address(context: Any, builder: Any, signature: Any, args: Any, vector: Vector) -> Any:
    array = context.make_array(signature.args[0])(context, builder, args[0])
    start = context.cast(builder, args[1], signature.args[1], types.intp)
    pointer = builder.gep(array.data, [start])
    return builder.bitcast(pointer, context.get_value_type(vector).as_pointer())


def _is_float(value: Any) -> bool:
    return not isinstance(value.type.element, ir.IntType)


def _compare(builder: Any, sign: str, a: Any, b: Any) -> Any:
    return (builder.fcmp_ordered if _is_float(a) else builder.icmp_signed)(sign, a, b)


def _add(builder: Any, a: Any, b: Any) -> Any:
    return builder.fadd(a, b) if _is_float(a) else builder.add(a, b)


def _min(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(_compare(builder, "<", a, b), a, b)


def _max(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(_compare(builder, ">", a, b), a, b)


def _lane_by_lane(function: Any, write: Callable[..., Any], truth: bool = False) -> None:
    @type_callable(function)
    def result_type(context: Any) -> Typed:
        def typer(a: types.Type, b: types.Type) -> Vector | None:
            if isinstance(a, Vector) and (a == b or isinstance(b, types.Number)):
                return Vector(types.boolean, a.lanes) if truth else a
            return None

        return typer

    @lower_builtin(function, Vector, Vector)
    @lower_builtin(function, Vector, types.Number)
    def code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector, given = signature.args
        return write(builder, args[0], broadcast(context, builder, args[1], given, vector))


_lane_by_lane(operator.add, _add)
_lane_by_lane(operator.sub, lambda to, a, b: to.fsub(a, b))
_lane_by_lane(operator.mul, lambda to, a, b: to.fmul(a, b))
_lane_by_lane(operator.lt, lambda to, a, b: _compare(to, "<", a, b), truth=True)
_lane_by_lane(operator.le, lambda to, a, b: _compare(to, "<=", a, b), truth=True)
_lane_by_lane(operator.gt, lambda to, a, b: _compare(to, ">", a, b), truth=True)
_lane_by_lane(operator.eq, lambda to, a, b: _compare(to, "==", a, b), truth=True)
_lane_by_lane(min, _min)
_lane_by_lane(max, _max)


@type_callable(abs)
def _abs_type(context: Any) -> Typed:
    return lambda a: a if isinstance(a, Vector) else None


@lower_builtin(abs, Vector)
def _abs(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return _call(builder, "fabs", args[0].type, args[0])


@intrinsic(prefer_literal=True)
def repeat(typing: Any, value: Any, lanes: Any) -> Typed:
    """`value` in each of a constant number of lanes."""
    vector = Vector(types.unliteral(value), lanes.literal_value)

    def code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return broadcast(context, builder, args[0], value, vector)

    return vector(value, lanes), code


@intrinsic(prefer_literal=True)
def load(typing: Any, array: Any, start: Any, lanes: Any) -> Typed:
    """`array.flat[start : start + lanes]`, for a constant number of lanes."""
    vector = Vector(array.dtype, lanes.literal_value)

    def code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args, vector), align=1)

    return vector(array, start, lanes), code


@intrinsic
def store(typing: Any, array: Any, start: Any, vector: Any) -> Typed:
    """Write all the lanes to `array.flat`, from `start` on."""

    def code(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args, vector), align=1)

    return types.void(array, start, vector), code


@intrinsic
def only_first(typing: Any, count: Any, vector: Any, filler: Any) -> Typed:
    """The first `count` lanes of a vector, and `filler` in the rest."""
    places = Vector(types.int64, vector.lanes)

    def code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        numbers = context.get_value_type(places)(list(range(vector.lanes)))
        kept = builder.icmp_signed(
            "<", numbers, broadcast(context, builder, args[0], count, places)
        )
        return builder.select(kept, args[1], broadcast(context, builder, args[2], filler, vector))

    return vector(count, vector, filler), code


@intrinsic
def tally(typing: Any, counts: Any, mask: Any) -> Typed:
    """`counts`, with 1 added in the lanes where `mask` is true."""

    def code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        one = broadcast(context, builder, _I64(1), types.int64, counts)
        return builder.select(args[1], builder.fadd(args[0], one), args[0])

    return counts(counts, mask), code


@intrinsic
def bits(typing: Any, mask: Any) -> Typed:
    """An integer whose bit i is set if lane i is true."""

    def code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.zext(builder.bitcast(args[0], ir.IntType(mask.lanes)), _I64)

    return types.int64(mask), code


@intrinsic
def lowest_bit(typing: Any, number: Any) -> Typed:
    """The place of the lowest set bit."""

    def code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.false_bit)

    return types.int64(types.int64), code


@intrinsic
def lane(typing: Any, vector: Any, place: Any) -> Typed:
    """The number in one lane."""

    def code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.extract_element(*args)

    return vector.dtype(vector, types.int64), code


@intrinsic
def append(typing: Any, array: Any, start: Any, vector: Any, mask: Any) -> Typed:
    """Write the lanes whose bits are set in `mask` side by side, and say how many there were.

    Up to a whole vector's length after them is overwritten with rubbish.
    """

    def one_by_one(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lanes, left = (cgutils.alloca_once_value(builder, value) for value in args[2:])
        lanes = builder.bitcast(lanes, args[2].type.element.as_pointer())
        first = builder.bitcast(_address(context, builder, signature, args, vector), lanes.type)
        with cgutils.for_range(builder, count := builder.ctpop(args[3])) as loop:
            rest = builder.load(left)
            value = builder.load(builder.gep(lanes, [builder.cttz(rest, cgutils.true_bit)]))
            builder.store(value, builder.gep(first, [loop.index]))
            builder.store(builder.and_(rest, builder.sub(rest, _I64(1))), left)
        return count

    def packed(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        start, written = args[1], _I64(0)
        for first in range(0, vector.lanes, 8):  # LLVM packs more than a register's worth slowly
            values = pick_lanes(builder, args[2], [*range(first, first + 8)])
            byte = builder.trunc(builder.lshr(args[3], _I64(first)), ir.IntType(8))
            chosen = builder.bitcast(byte, ir.VectorType(ir.IntType(1), 8))
            rest = values.type(ir.Undefined)
            kept = _call(builder, "experimental.vector.compress", rest.type, values, chosen, rest)
            place = args[0], builder.add(start, written)
            address = _address(context, builder, signature, place, Vector(vector.dtype, 8))
            builder.store(kept, address, align=1)
            count = builder.ctpop(builder.zext(byte, _I64))
            written = builder.add(written, count)
        return written

    # Only AVX-512 has an instruction for this, and LLVM's stand-in is slower than a loop.
    code = packed if HAS_WIDE_REGISTERS else one_by_one
    return types.int64(array, types.int64, vector, types.int64), code


def _across_lanes(combine: Callable[..., Any]) -> Typed:
    def reduce(typing: Any, vector: Any) -> Typed:
        def code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            values = args[0]
            while half := values.type.count // 2:
                halves = (pick_lanes(builder, values, [*range(at, at + half)]) for at in (0, half))
                values = combine(builder, *halves)
            return builder.extract_element(values, _I32(0))

        return vector.dtype(vector), code

    return intrinsic(reduce)


smallest, largest, added = _across_lanes(_min), _across_lanes(_max), _across_lanes(_add)


@intrinsic
def convert(typing: Any, vector: Any, kind: Any) -> Typed:
    """Whole numbers as another type: floats as integers that hold them, or integers as floats
    or cut down to their low bits.
    """
    result = Vector(kind.dtype, vector.lanes)

    def code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        narrow = isinstance(kind.dtype, types.Integer)
        cast = builder.fptosi if _is_float(args[0]) else builder.trunc if narrow else builder.sitofp
        return cast(args[0], context.get_value_type(result))

    return result(vector, kind), code


@intrinsic
def prefetch(typing: Any, array: Any, place: Any) -> Typed:
    """Start to bring `array.flat[place]` into the cache."""

    def code(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = _address(context, builder, signature, args, Vector(array.dtype, 1))
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _I32, _I32, _I32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [builder.bitcast(address, kind.args[0]), _I32(0), _I32(3), _I32(1)])

    return types.void(array, types.int64), code
