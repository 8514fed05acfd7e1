"""What a notebook shows. Python turns a trace into a scene, which is data, and JavaScript draws that.

player/ is animate, views/ has its pictures, and scenes/ what those find out about a trace. focus and labels change what
a player shows, and box is a player of its own. explore, pasting and photos are live controls. pictures, queue and
source are still.
"""
