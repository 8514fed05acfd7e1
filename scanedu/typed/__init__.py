"""Reads a kernel as Numba does: the type of each expression, and what would not compile.

reading follows a function's statements, expressions types what is in them, and calls knows what can be called. outside
has the globals. All work with types, whose numbers are those of numeric and overloads. Whatever they can't tell is
UNKNOWN, and is never refused.
"""
