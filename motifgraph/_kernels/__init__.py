"""Numba's set-up, and what kernels are made of: arrays, SIMD lanes, algebras, bitsets and 3D vectors."""
