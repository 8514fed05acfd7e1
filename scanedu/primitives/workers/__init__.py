"""Who does the work: by_loops or by_kernels, which have the same methods. choice picks one.

algorithms settles a scan's options, so that its kernel stays plain. integral_table serves both workers.
"""
