"""Kernels for the reader to write, and the checker that says what is wrong with them."""

from scanedu.exercises import bank  # noqa: F401, which defines the book's exercises
from scanedu.exercises.checker import check
from scanedu.exercises.definition import exercise
from scanedu.exercises.notebooks import start_exercises

__all__ = ["check", "exercise", "start_exercises"]
