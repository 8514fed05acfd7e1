"""Says why a kernel is slow, from counts alone.

lines has the counts of each source line, and kernels gathers those. findings says what to change, and occupancy how
many blocks a card can hold.
"""
