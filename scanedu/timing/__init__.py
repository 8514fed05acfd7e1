"""Times kernels on the reader's GPU, and counts their work on the emulator.

experiments/ says what to run. sweep times that on one of the rigs, counts counts it, and in_page/ times it in a page.
A reader calls comparing, which gives a comparison. A chapter calls report, crossover, roofline or cis565.
bench runs checks and then every experiment, or tuning. Its results are saved, and told in a summary.
"""
