"""What the chapters and the benchmark time and count, a module for each subject."""
