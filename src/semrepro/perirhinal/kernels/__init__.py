"""The compiled loops of a Kohonen grid.

A grid is divided into tiles of 8 × 8 units, and `weights` is (tiles, dimensions + 1, 64). The three weights that
receive one input value always move together, so a unit stores their mean for each dimension and, in the last plane,
the sum of their variances. Then distance = mismatch × dimensions = Σ (mean − x)² + that sum, exactly.
Removed units, and padding units that only complete a tile, have an infinite last plane.
"""
