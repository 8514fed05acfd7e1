"""Runs any Numba CUDA kernel's Python source on the CPU, and can keep a trace of what each thread did.

launching is the way in. rewrite/ makes a generator of the kernel, threads/ runs one for each thread, and language/ is
what those call. They leave events, which traces holds and hazards/ checks. requests groups them as a GPU would, for
cost and profile/ to count. host/ is the rest of a program.
"""
