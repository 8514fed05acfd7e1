"""The programs behind "Edit and run": programs writes out the launches of examples, and flattening their kernels."""
