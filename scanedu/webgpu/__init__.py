"""Translates kernels into WGSL, the language of WebGPU.

plans writes down what a launcher asks for. shaders translates each kernel that it launches, unless that has obstacles,
through functions, expressions and language. Those work on values, and are writing one module.
"""
