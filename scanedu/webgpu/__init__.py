"""Runs kernels on any GPU, through WebGPU.

translate turns a kernel's source into operations on values, which write code, which is printed as WGSL. All of that is
for one target, and for the form of one launch. The device runs shaders on an adapter, which is native or a page's, and
keeps its arrays in buffers. For a chapter's panel, plans only writes down what a launcher asks for.
"""
