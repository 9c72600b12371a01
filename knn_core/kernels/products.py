"""Products of small integers, several to a 32-bit lane: the cheapest arithmetic a processor has."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils

from knn_core.kernels.vectors import (
    CPU_FEATURES,
    HAS_WIDE_REGISTERS,
    Typed,
    broadcast,
    intrinsic,
    pick_lanes,
)

HAS_BYTE_PRODUCTS = "+avx2" in CPU_FEATURES
HAS_VNNI = ("+avx512vnni" if HAS_WIDE_REGISTERS else "+avxvnni") in CPU_FEATURES
_BITS = 512 if HAS_WIDE_REGISTERS else 256


def _integers(bits: int, count: int) -> ir.VectorType:
    return ir.VectorType(ir.IntType(bits), count)


@intrinsic
def pair_products(typing: Any, a: Any, b: Any) -> Typed:
    """a₀b₀ + a₁b₁ in each int32 lane, which holds two int16 numbers: one instruction on x86."""

    def code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        halves = 2 * a.lanes
        narrow, wide = _integers(16, halves), _integers(32, halves)
        pairs = args[0], broadcast(context, builder, args[1], b, a)
        products = builder.mul(*(builder.sext(builder.bitcast(v, narrow), wide) for v in pairs))
        sides = (pick_lanes(builder, products, [*range(at, halves, 2)]) for at in (0, 1))
        return builder.add(*sides)

    return a(a, b), code


@intrinsic
def add_byte_products(typing: Any, sums: Any, a: Any, b: Any) -> Typed:
    """Add the products of each int32 lane's four bytes, unsigned in `a` and signed in `b`.

    With VNNI, a lane is one sum. Without, it is two 16-bit sums that wrap round: a₀b₀ + a₁b₁ goes
    to its low half and a₂b₂ + a₃b₃ to its high half, and each of those must fit an int16.
    Only for processors that have `HAS_BYTE_PRODUCTS`: LLVM has no general name for this.
    """
    lanes = _BITS // 32
    bytes_, halves, whole = (_integers(bits, _BITS // bits) for bits in (8, 16, 32))

    def call(builder: Any, name: str, result: ir.Type, *args: Any) -> Any:
        kind = ir.FunctionType(result, [arg.type for arg in args])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)

    def in_one_register(builder: Any, sums: Any, *factors: Any) -> Any:
        if HAS_VNNI:
            return call(builder, f"llvm.x86.avx512.vpdpbusd.{_BITS}", whole, sums, *factors)
        name = "avx512.pmaddubs.w.512" if HAS_WIDE_REGISTERS else "avx2.pmadd.ub.sw"
        factors = tuple(builder.bitcast(factor, bytes_) for factor in factors)
        products = call(builder, f"llvm.x86.{name}", halves, *factors)
        return builder.bitcast(builder.add(builder.bitcast(sums, halves), products), whole)

    def code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        given = args[0], args[1], broadcast(context, builder, args[2], b, a)
        parts = [
            in_one_register(
                builder, *(pick_lanes(builder, v, [*range(at, at + lanes)]) for v in given)
            )
            for at in range(0, a.lanes, lanes)
        ]
        while len(parts) > 1:
            both = _integers(32, 2 * parts[0].type.count)
            first, second, *rest = parts
            parts = [*rest, builder.shuffle_vector(first, second, both([*range(both.count)]))]
        return parts[0]

    return sums(sums, a, b), code
