"""The scheduler gives threads their turns. hangs and endless_loops end a launch that never would."""
