"""Kernels for the reader to write, and the checker that says what is wrong with them.

definition makes an exercise, of one of the kinds/, and bank/ has the book's. handout/ is what a student gets. checker
has exam/ try an answer on samples, against rules/, and feedback/ explains a failure in one of the verdicts. text and
notebooks run a reader's code, in the page and in Jupyter.
"""

from scanedu.exercises import bank  # noqa: F401, which defines the book's exercises
from scanedu.exercises.checker import check
from scanedu.exercises.definition import exercise
from scanedu.exercises.notebooks import start_exercises

__all__ = ["check", "exercise", "start_exercises"]
