"""Other people's measurements, for a reader who has no GPU."""

from scanedu.display.shown import table

CHEN = (
    "The published times are for other code: Shenyue Chen's report for CIS 565, project 2 (University of "
    "Pennsylvania). Each is the mean of 100 runs on ints, with blocks of 128 threads."
)
NAIVE, TREE = "Hillis-Steele, in global memory", "Blelloch, in global memory"

# In ms, for 2^21 elements and for just under that.
CIS_565_SCANS = {
    "CPU loop": ["13.311", "4.726"],
    NAIVE: ["1.580", "1.562"],
    TREE: ["0.970", "0.929"],
    "Thrust, NVIDIA's library": ["0.310", "0.314"],
}
CIS_565_PACKS = {"CPU loop": ["6.267", "6.275"], "CPU with scan": ["24.973"], "flag, scan, scatter": ["1.856", "1.781"]}


SINGLE_PASS = table(
    ["RTX 2080 Super", "billion elements a second"],
    [["copy", "50.95"], ["single-pass scan", "51.25"], ["reduce-then-scan", "34.36"]],
    "Published by others, for their own code: Smith, Levien and Owens, Decoupled Fallback (SPAA 2025), on 33,554,432 "
    "elements of 32 bits.",
)
