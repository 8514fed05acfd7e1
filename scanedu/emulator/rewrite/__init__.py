"""Makes a copy of a kernel that can pause, and that computes as compiled code does.

generators changes its syntax tree, with what loops finds out, into calls of helpers, and versions says where it
needs casts. binding gives the copy its globals, which freezing holds still. sourceless stands in for generators
where Python has kept no source.
"""
