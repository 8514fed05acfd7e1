"""Times an experiment through WebGPU: panel sends its plans, and sweep.js has replay.js run them."""
