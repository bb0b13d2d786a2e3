"""Eight floats that a kernel computes with at once.

A row of tag scores is too short for the compiler's own vectoriser, which leaves it to a scalar
loop. These are LLVM's portable vectors, so they become AVX, SSE or NEON as the machine allows.
Rows are float32, contiguous, and `padded` to a whole number of lanes.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

LANES = 8
BLOCK = 4 * LANES  # In bytes.
BUCKET = BLOCK // 8  # The slots of a hash table that fill a block.
_WORTH_ALIGNING = 1 << 13  # For fewer floats, finding the address costs more than it saves.
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


def padded(length: int) -> int:
    return -(-length // LANES) * LANES


def zero_rows(rows: int, length: int) -> Any:
    """Zeros, `padded`, and aligned so that no load straddles two cache lines."""
    size = rows * padded(length)
    if size < _WORTH_ALIGNING:
        return np.zeros((rows, padded(length)), np.float32)
    block = np.zeros(size + 16, np.float32)
    start = -block.ctypes.data % 64 // 4
    return block[start : start + size].reshape(rows, padded(length))


class _LanesType(types.Type):  # type: ignore[misc]
    pass


_lanes = _LanesType("Lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _operation(typing: Callable[..., Any]) -> Callable[..., Any]:
    return intrinsic(typing)


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, values[0])
    pointer = cgutils.get_item_pointer(context, builder, signature.args[0], array, values[1:3])
    return builder.bitcast(pointer, _VECTOR.as_pointer())


def _holds_rows(array: Any) -> bool:
    return (array.dtype, array.ndim, array.layout) == (types.float32, 2, "C")


@_operation
def load(typing: Any, array: Any, row: Any, column: Any) -> Any:
    """`array[row, column : column + LANES]`"""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=4)

    return (_lanes(array, types.intp, types.intp), build) if _holds_rows(array) else None


@_operation
def store(typing: Any, array: Any, row: Any, column: Any, lanes: Any) -> Any:
    """`array[row, column : column + LANES] = lanes`"""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[3], _address(context, builder, signature, values), align=4)

    signature = types.none(array, types.intp, types.intp, _lanes)
    return (signature, build) if _holds_rows(array) else None


@_operation
def copy_block(typing: Any, target: Any, to: Any, source: Any, start: Any) -> Any:
    """`target[to : to + BLOCK] = source[start : start + BLOCK]`, for contiguous bytes."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        def address(at: int) -> Any:
            array = context.make_array(signature.args[at])(context, builder, values[at])
            return builder.bitcast(builder.gep(array.data, [values[at + 1]]), _VECTOR.as_pointer())

        builder.store(builder.load(address(2), align=1), address(0), align=1)

    return types.none(target, types.intp, source, types.intp), build


@_operation
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Start to bring `array[index]` into the cache, so that many such waits overlap."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        fields = context.make_array(array)(context, builder, values[0])
        stride = builder.extract_value(fields.strides, 0)
        first = builder.bitcast(fields.data, cgutils.voidptr_t)
        address = builder.gep(first, [builder.mul(values[1], stride)])
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, *map(cgutils.int32_t, (0, 3, 1))])  # Read, keep, data.

    return types.none(array, types.intp), build


def _repeated(builder: Any, kind: Any, value: Any) -> Any:
    first = builder.insert_element(kind(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), kind.count)(None))


@_operation
def broadcast(typing: Any, number: Any) -> Any:
    """The same number in every lane."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _repeated(builder, _VECTOR, values[0])

    return _lanes(types.float32), build


@_operation
def sqrt(typing: Any, lanes: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR])
        root = cgutils.get_or_insert_function(builder.module, kind, f"llvm.sqrt.v{LANES}f32")
        return builder.call(root, values)

    return _lanes(_lanes), build


def _larger(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), left, right)


@_operation
def exp(typing: Any, lanes: Any) -> Any:
    """Good to five digits near zero. Anything under -30 counts as -30, so nothing underflows."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def constant(number: float) -> Any:
            return _VECTOR([number] * LANES)

        small = builder.fmul(_larger(builder, values[0], constant(-30.0)), constant(1 / 32))
        series = constant(1 / 720)
        for factorial in (120, 24, 6, 2, 1, 1):
            series = builder.fadd(builder.fmul(series, small), constant(1 / factorial))
        for _ in range(5):
            series = builder.fmul(series, series)
        return series

    return _lanes(_lanes), build


@_operation
def at_least(typing: Any, left: Any, right: Any) -> Any:
    """An integer with a bit set for each lane where `left >= right`."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered(">=", *values), ir.IntType(LANES))
        return builder.zext(bits, ir.IntType(64))

    return types.int64(_lanes, _lanes), build


@_operation
def empty_or_matching(typing: Any, slots: Any, start: Any, key: Any) -> Any:
    """A bit for each uint64 of `slots[start : start + BUCKET]` that is 0 or has the key's high
    half."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = ir.VectorType(ir.IntType(64), BUCKET)
        first = builder.gep(
            context.make_array(slots)(context, builder, values[0]).data, values[1:2]
        )
        bucket = builder.load(builder.bitcast(first, kind.as_pointer()), align=8)
        halves = builder.lshr(builder.xor(bucket, _repeated(builder, kind, values[2])), kind(32))
        empty, matching = (builder.icmp_unsigned("==", x, kind(0)) for x in (bucket, halves))
        bits = builder.bitcast(builder.or_(empty, matching), ir.IntType(BUCKET))
        return builder.zext(bits, ir.IntType(64))

    return types.int64(slots, types.intp, types.uint64), build


@_operation
def first_lane(typing: Any, bits: Any) -> Any:
    """The lowest lane that has its bit set."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], ir.IntType(1)(0))

    return types.int64(types.int64), build


def _lane_by_lane(combine: Callable[..., Any]) -> Callable[..., Any]:
    def operation(typing: Any, left: Any, right: Any) -> Any:
        return _lanes(_lanes, _lanes), lambda _, builder, __, values: combine(builder, *values)

    return _operation(operation)


def _across_lanes(combine: Callable[..., Any]) -> Callable[..., Any]:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes = values[0]
        for step in (4, 2, 1):
            partners = ir.VectorType(ir.IntType(32), LANES)([at ^ step for at in range(LANES)])
            lanes = combine(builder, lanes, builder.shuffle_vector(lanes, lanes, partners))
        return builder.extract_element(lanes, ir.IntType(32)(0))

    return _operation(lambda typing, lanes: (types.float32(_lanes), build))


def _define(symbol: Callable[..., Any], combine: Callable[..., Any]) -> None:
    operation = _lane_by_lane(combine)

    def choose(left: Any, right: Any) -> Any:
        return (lambda left, right: operation(left, right)) if left == right == _lanes else None

    overload(symbol, strict=False)(choose)


maximum = _lane_by_lane(_larger)
largest = _across_lanes(_larger)
total = _across_lanes(ir.IRBuilder.fadd)
_define(operator.add, ir.IRBuilder.fadd)
_define(operator.sub, ir.IRBuilder.fsub)
_define(operator.mul, ir.IRBuilder.fmul)
_define(operator.truediv, ir.IRBuilder.fdiv)
