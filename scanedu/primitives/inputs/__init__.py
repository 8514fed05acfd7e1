"""Whatever a caller passes is checked here, before any work starts.

door wraps every public function, and float16 the scans. arguments, pairs and descriptors look at types and shapes, and
contents at elements. placement moves arrays to a device and back, by their layout.
"""
