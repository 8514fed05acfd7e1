"""The public functions, a module for each subject.

Each has inputs/ check its arguments and bring them to a device, and then calls one of the workers/. laws and traced are
for the chapters.
"""
