"""A shader, before it is text.

statements are what it is made of, and the writer collects them. pruning drops those that nothing needs. uniformity
finds where a block's threads may part, and fences which barriers must order global memory. printing then writes WGSL,
with its memories, and with the parts of helpers.wgsl that it uses.
"""
