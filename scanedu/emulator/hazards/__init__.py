"""What would go wrong on a GPU.

finding reads a finished launch. races holds each access against the order that ordering says a GPU keeps. cures words
what would mend a race, and advice all the rest.
"""
