"""The host's side of a program.

diversion sends the calls of numba.cuda to device_arrays and streams, and transfers notes the copies. allocation gives
fresh memory, arguments checks a launch, and tally hears of a whole program's hazards. With elsewhere, another device
takes the launches.
"""
