"""An examination makes attempts on the trials, in order. of_hosts adds to it, and scoring ends the capstone's."""
