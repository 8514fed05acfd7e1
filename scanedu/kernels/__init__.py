"""One algorithm a file: the kernel, then the few lines that launch it.

A function named make_... builds a kernel or a device function for one monoid. A launcher has the form
scan(device, x, out, monoid), and out may be x. One named scan_tiles scans each tile on its own.

By chapter:

    1   one_thread
    2   hillis_steele, and broken, which chapter 8 uses too
    3   blelloch, blelloch_global, brent_kung, sklansky
    4   gather, shift, scatter, merge, histogram
    5   pack
    6   blelloch_padded, matrix
    7   scan_then_propagate, reduce_then_scan, merge_in_pairs
    8   chained, lookback, fallback
    9   lifted, sengupta, segmented, thread_per_segment
    10  integral, integral_tiles, columns, boxes
    11  radix_bits, radix_digits, onesweep
    13  ladder/, tuned, pack_fused
    14  selective

The parts that those share, by layer:

    thread   cells, intrinsics, lookup, segments
    warp     warp, strips
    block    block, tiles, digits
    device   messages, status, repeatable
    launch   sizes, copy
"""
