"""What an expression stands for while it is translated, and the code that each operation on it writes.

An expression is one of numbers or of arrays, a tuple, or a Python object that is known already. arithmetic picks
Numba's types for an operator, and leaves the work to integers, floats and casts. cells reads and writes an array's
elements, and paths gives values their variables where branches and loops meet.
"""
