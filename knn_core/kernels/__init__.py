"""Low-level parts: compilation, SIMD vectors, threads and the compiled vote.

A *kernel* is a function that numba compiles to machine code.
"""
