"""Products of narrow matrices, for kernels. At these sizes BLAS spends much of its time repacking its operands.

Matrices are contiguous float32, padded with zeros: rows to a multiple of `TILE_HEIGHT`, and columns of `WIDTH`.
Every product is scaled and added to its `result`.
"""

from typing import Any, NamedTuple

import numpy as np

from semrepro.simd import vector
from semrepro.simd.compilation import HAS_AVX512, inline_kernel
from semrepro.simd.memory import allocate_aligned, round_up
from semrepro.simd.vector import WIDTH

TILE_HEIGHT = 4
_MAX_TILE_WIDTH = 4 if HAS_AVX512 else 3
"""In vectors. The sums of a wider tile would not fit in registers."""
_MAX_SPARSE_WIDTH = 64 // WIDTH
_TERM_BLOCK_SIZE = 72
"""The rows of the right operand that stay in the first-level cache."""

load: Any = vector.make_loader(1, WIDTH)
store: Any = vector.store
inner_kernel: Any = inline_kernel(forceinline=False)
"""For loops that are too large to copy into each caller."""


class SparseMatrix(NamedTuple):
    """Compressed sparse rows: row r has `values[k]` in `columns[k]`, for k from `starts[r]` to `starts[r + 1]`."""

    starts: np.ndarray
    columns: np.ndarray
    values: np.ndarray


def make_sparse_matrix(matrix: np.ndarray) -> SparseMatrix:
    rows, columns = np.nonzero(matrix)
    starts = np.searchsorted(rows, np.arange(len(matrix) + 1))
    return SparseMatrix(starts.astype(np.uint32), columns.astype(np.uint32), matrix[rows, columns].astype(np.float32))


def pad_matrix(matrix: np.ndarray) -> np.ndarray:
    """An aligned copy of a matrix, or of a stack of matrices, with whole tiles."""
    *stack_shape, row_count, column_count = matrix.shape
    padded = allocate_aligned((*stack_shape, round_up(row_count, TILE_HEIGHT), round_up(column_count, WIDTH)))
    padded[..., :row_count, :column_count] = matrix
    return padded


@inline_kernel
def compute_slope(activations: Any, leak: Any) -> Any:
    """The derivative of the activation function, without a branch: 1 where `activations` > 0, and `leak` elsewhere."""
    return vector.maximum(vector.minimum(activations * np.float32(1e30), np.float32(1)), leak)


def _make_panel_kernel(width: int) -> Any:
    """The kernel for `vector_count` ≤ `width` vectors of each row of a dense product, from vector `column` on."""
    load_row = vector.make_loader(width, WIDTH)
    narrower = _make_panel_kernel(width - 1) if width > 1 else inner_kernel(lambda *_: None)

    def add_panel(operands: Any, rows: Any, terms: Any, column: int, vector_count: int) -> None:
        if vector_count < width:
            narrower(operands, rows, terms, column, vector_count)
            return
        left, row_stride, term_stride, right, result, scale = operands
        pitch = right.shape[1] // WIDTH
        for row in range(rows[0], rows[1], TILE_HEIGHT):
            first = second = third = fourth = load_row(right, column) * 0
            for term in range(terms[0], terms[1]):
                factor, index = load_row(right, term * pitch + column), row * row_stride + term * term_stride
                # `index` is an offset from the start of `left`, so one kernel serves it and its transpose.
                first += factor * left[0, np.uint64(index)]
                second += factor * left[0, np.uint64(index + row_stride)]
                third += factor * left[0, np.uint64(index + 2 * row_stride)]
                fourth += factor * left[0, np.uint64(index + 3 * row_stride)]
            index = row * pitch + column
            store(result, index, load_row(result, index) + first * scale)
            store(result, index + pitch, load_row(result, index + pitch) + second * scale)
            store(result, index + 2 * pitch, load_row(result, index + 2 * pitch) + third * scale)
            store(result, index + 3 * pitch, load_row(result, index + 3 * pitch) + fourth * scale)

    return inner_kernel(add_panel)


_add_panel = _make_panel_kernel(_MAX_TILE_WIDTH)


@inner_kernel
def _add_dense_product(operands: Any, row_count: int, term_count: int, upper_only: bool) -> None:
    pitch = operands[3].shape[1] // WIDTH
    # Blocks and panels of near-equal size, because a narrow remainder would be limited by latency.
    block_count, panel_count = -(-term_count // _TERM_BLOCK_SIZE), -(-pitch // _MAX_TILE_WIDTH)
    for block in range(block_count):
        terms = (block * term_count // block_count, (block + 1) * term_count // block_count)
        for panel in range(panel_count):
            start, stop, first_row = panel * pitch // panel_count, (panel + 1) * pitch // panel_count, 0
            for column in range(start, stop if upper_only else start + 1):
                last_row = min((column + 1) * WIDTH, row_count) if upper_only else row_count
                _add_panel(operands, (first_row, last_row), terms, column, stop - column)
                first_row = last_row


@inline_kernel
def _get_operands(left: Any, transposed: bool, right: Any, result: Any, scale: float) -> Any:
    strides = (np.int64(1), left.shape[1]) if transposed else (left.shape[1], np.int64(1))
    return left, strides[0], strides[1], right, result, np.float32(scale)


@inline_kernel
def add_product(left: Any, right: Any, result: Any, scale: float, term_count: int) -> None:
    """result += scale · left @ right, for the rows of `result` and the first `term_count` columns of `left`."""
    _add_dense_product(_get_operands(left, False, right, result, scale), len(result), term_count, False)


@inline_kernel
def add_transposed_product(left: Any, right: Any, result: Any, scale: float, term_count: int) -> None:
    """result += scale · leftᵀ @ right, for the rows of `result` and the first `term_count` rows of `left`."""
    _add_dense_product(_get_operands(left, True, right, result, scale), len(result), term_count, False)


@inner_kernel
def add_symmetric_product(left: Any, right: Any, result: Any, size: int) -> None:
    """result += leftᵀ @ right, where both are symmetric and `size` × `size`. Half is computed, and half mirrored."""
    _add_dense_product(_get_operands(left, True, right, result, 1), size, len(left), True)
    for row in range(WIDTH, size):
        for column in range(row - row % WIDTH):
            result[row, column] = result[column, row]


def _make_sparse_kernel(width: int) -> Any:
    """As `_make_panel_kernel`, for a sparse left operand."""
    load_row = vector.make_loader(width, WIDTH)
    narrower = _make_sparse_kernel(width - 1) if width > 1 else inner_kernel(lambda *_: None)

    def add_panel(left: SparseMatrix, right: Any, result: Any, keep: bool, column: int, vector_count: int) -> None:
        if vector_count < width:
            narrower(left, right, result, keep, column, vector_count)
            return
        pitch, zero = right.shape[1] // WIDTH, load_row(right, column) * 0
        for row in range(len(left.starts) - 1):
            total = load_row(result, row * pitch + column) if keep else zero
            for entry in range(left.starts[row], left.starts[row + 1]):
                index = np.uint64(entry)
                total += load_row(right, left.columns[index] * pitch + column) * left.values[index]
            store(result, row * pitch + column, total)

    return inner_kernel(add_panel)


_add_sparse_panel = _make_sparse_kernel(_MAX_SPARSE_WIDTH)


@inner_kernel
def add_sparse_product(left: SparseMatrix, right: Any, result: Any, overwrite: bool) -> None:
    """result += left @ right, or with `overwrite`, result = left @ right."""
    pitch = right.shape[1] // WIDTH
    for column in range(0, pitch, _MAX_SPARSE_WIDTH):
        _add_sparse_panel(left, right, result, overwrite == 0, column, min(_MAX_SPARSE_WIDTH, pitch - column))
