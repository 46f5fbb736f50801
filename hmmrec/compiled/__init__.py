"""How inner loops are compiled: Numba settings and explicit SIMD vectors."""
