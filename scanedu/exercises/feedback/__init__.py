"""Why an answer fails.

explanation puts the cause first. It draws on a reading of the source, on causes in the trace, and on the results that
classic_mistakes give. exceptions words whatever was raised.
"""
