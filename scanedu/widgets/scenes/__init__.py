"""What the views find out about a trace.

flow reduces it to the cells that matter, groups finds its tiles or segments, messages what its blocks tell each other,
and marks where its hazards show. A player's step is one of frames, which steps makes from one event.
"""
