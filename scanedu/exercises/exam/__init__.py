"""An examination makes attempts on the trials, in order. of_hosts and of_speed add to it, and scoring ends a stage's.

An answer that has passed is then compiled for CUDA, or timed at real sizes.
"""
