"""Times kernels on the reader's GPU, and counts their work on the emulator.

experiments/ says what to run. sweep times that with timers, counts counts it, and in_page/ times it in a browser. A
chapter calls report, crossover or cis565, which show tables and published figures. bench runs checks and then every
experiment, or tuning. Its results are saved, and told in a summary.
"""
