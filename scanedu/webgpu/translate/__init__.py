"""Follows a kernel's source, with the types of its reading. Device functions are written out where they are called.

shaders makes the whole, functions follows statements, and expressions what is in them. series has what a loop can go
over. The functions that a kernel may call are in built_ins, and CUDA's are in language, atomics and warps.
"""
