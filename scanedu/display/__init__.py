"""Tables, plots and progress bars, for a notebook or a terminal."""
