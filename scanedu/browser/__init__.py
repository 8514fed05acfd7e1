"""What the built book needs to run code in its pages. web/ has the other half, in JavaScript.

requests takes each to judging or playing, with integers of the usual width, and freeing that spares the stack.
"""
