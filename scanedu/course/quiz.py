"""quiz: a page's questions, as one self-contained piece of HTML."""

from scanedu.course.questions import Question
from scanedu.course.quizzes import at_work, first_scans, full_speed, learning, many_scans, moving
from scanedu.display.elements import element
from scanedu.display.shown import Shown
from scanedu.emulator.launching import record

PAGES = {
    name.removeprefix("page_"): questions
    for module in (first_scans, moving, full_speed, many_scans, at_work, learning)
    for name, questions in vars(module).items()
    if name.startswith("page_")
}
FILES = "widgets/player/numbers.js", "course/static/quiz.js", "course/static/quiz.css"


def questions_of(page: str) -> list[Question]:
    """The numeric answers come from the kernels, run on the emulator."""
    if page not in PAGES:
        raise ValueError(f"There are quizzes for the pages {', '.join(map(repr, PAGES))}, but not {page!r}.")
    with record():
        return PAGES[page]()


def quiz(page: str) -> Shown:
    return element("scanedu-quiz", questions_of(page), FILES, in_words="<Quiz: show it in a notebook>")
