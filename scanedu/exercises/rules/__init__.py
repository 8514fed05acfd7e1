"""What right results must also meet: a budget, methods, sound host_code, and no growth past a fixed size."""
