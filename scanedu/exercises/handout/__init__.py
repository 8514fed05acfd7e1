"""What a student gets: starters, cut from a solution by its layout and nesting, and their notebook cells."""
