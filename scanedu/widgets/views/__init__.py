"""A module and a script for each picture: scene(trace) lays it out, and VIEWS.NAME draws it from shapes.js."""
