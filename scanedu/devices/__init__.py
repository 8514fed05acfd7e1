"""The GPU and the emulator, behind the one interface of base: allocate, copy, launch.

gpu and host implement it, and streams keeps a call in order with the caller's. choice picks a device, after a probe.
anywhere does that for a reader's own code.
"""
