"""Cholesky's method, K = L Lᵀ, for a matrix whose slabs of unknowns touch only the next slab."""

from collections.abc import Sequence

import numpy as np
from scipy import linalg, sparse

from sograb_ros.geometry import Array


class SlabCholesky:
    """The factor L, as dense blocks. Both substitutions overwrite their columns."""

    def __init__(self, matrix: sparse.csr_matrix, slabs: Sequence[slice]) -> None:
        self._blocks = list[tuple[slice, Array, slice, Array]]()
        link = np.zeros((0, slabs[0].stop))
        for slab, after in zip(slabs, [*slabs[1:], slice(0)], strict=True):
            block = matrix[slab, slab].toarray() - link.T @ link
            # To multiply by a triangle's inverse takes half as long as to solve with it.
            lower = linalg.cholesky(block.T, lower=True, overwrite_a=True)
            inverse = linalg.lapack.dtrtri(lower, lower=1, overwrite_c=1)[0]
            link = _times(inverse, matrix[slab, after].toarray())
            self._blocks.append((slab, inverse, after, link))

    def forward(self, columns: Array) -> Array:
        """Return L⁻¹ times the columns."""
        for slab, inverse, after, link in self._blocks:
            columns[slab] = _times(inverse, columns[slab])
            columns[after] -= link.T @ columns[slab]
        return columns

    def backward(self, columns: Array) -> Array:
        """Return L⁻ᵀ times the columns."""
        for slab, inverse, after, link in self._blocks[::-1]:
            columns[slab] = inverse.T @ (columns[slab] - link @ columns[after])
        return columns


def _times(lower: Array, columns: Array) -> Array:
    product = linalg.blas.dtrmm(1, lower, columns.T, side=1, lower=1, trans_a=1, overwrite_b=1)
    return np.asarray(product.T)
