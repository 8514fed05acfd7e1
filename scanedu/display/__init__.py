"""Output of any kind: shown is its tree, plots and elements are parts of that, and progress is a bar."""
