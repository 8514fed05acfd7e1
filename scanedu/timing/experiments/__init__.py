"""What the chapters and the benchmark time and count: a definition, inputs, and a module for each subject."""
