"""All that a running kernel can name, with Numba's meaning.

Python's part is arithmetic, built_ins and maths, on the types of numeric and signatures, and on arrays. CUDA's part is
namespace, which gathers atomics, warps, declaring and cuda_maths. In a traced launch, numbers from memory are values.
"""
