"""What an answer is: a kernel, a host function, or a stage of the capstone. base has their methods."""
