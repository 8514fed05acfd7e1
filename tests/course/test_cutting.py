"""A teacher's file, however it is written, keeps its meaning and loses its solutions."""

import json

import pytest
from support import sampled

from scanedu.course import homework, proofs
from scanedu.exercises import definition
from scanedu.exercises.handout.starters import starter
from scanedu.exercises.samples import Trial

FILE = '''\
import numpy as np
from numba import cuda
from scanedu.exercises import check, exercise

SIZES = {"group": 2}
# more

@exercise(lambda c: (c.x, SIZES["group"], c.x * SIZES["group"]))
@cuda.jit
def scale(x, by, out):
    """Scale.

    Multiply by `by`.
    """
    i = cuda.grid(1)
    # Your code: scale one element.
    if i < x.size:
        out[i] = by * x[i]
'''
STARTER = "@cuda.jit\ndef scale(x, by, out):\n    i = cuda.grid(1)\n    # Your code: scale one element.\n    ..."


@pytest.fixture
def choose(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def choose(source):
        (tmp_path / "private.py").write_text(source, encoding="utf-8")
        return homework.choose([], tmp_path / "private.py")

    yield choose
    definition.DEFINED.pop("scale", None)


@pytest.mark.parametrize(
    "change",
    sampled(
        [
            "SIZES.update(group=4)",
            "if SIZES:\n    SIZES['group'] = 4",
            "def set_up():\n    SIZES.update(group=4)\nset_up()",
            "if __name__ == '__main__':\n    pass\nelse:\n    SIZES.update(group=4)",
            "print(SIZES.update(group=4))",
            "np.random.seed(0)\nSIZES['group'] = np.random.randint(5)",
        ],
        every=3,
    ),
)
def test_the_file_means_what_it_means_to_python(choose, change):
    names = {}
    exec(choose(FILE.replace("# more", change)).definitions, names)
    assert names["scale"].arguments(Trial(3))[1] == 4


@pytest.mark.parametrize(
    "extra",
    sampled(
        [
            "print('secret', SIZES)",
            "'secret'",
            "assert check('scale', cuda.jit(scale.function)), 'secret'",
            "@cuda.jit\ndef secret(x, by, out):\n    pass\ndef try_it():\n    print(secret)\ntry_it()",
            "@cuda.jit\ndef secret(x, by, out):\n    pass\nverdict = check('scale', secret)\nif verdict:\n    pass",
            "@cuda.jit\ndef secret(x, by, out):\n    pass\nfor each in [secret]:\n    print(check('scale', each))",
            "def by(x):\n    return 'secret'\ndef inner(x):\n    return 'secret'\ni = cuda.jit(device=True)(inner)",
            "import sys\nsys.path.append(__file__ + 'secret')",
        ],
        every=3,
    ),
)
def test_what_only_the_teacher_needs_is_left_out(choose, extra):
    assert "secret" not in choose(FILE + extra).definitions


@pytest.mark.parametrize(
    ("source", "expected"),
    sampled(
        [
            (FILE.replace("    ", "\t"), STARTER),
            (FILE.replace("    ", "  "), STARTER),
            (
                FILE.replace("    if i <", "# if i <= x.size:\n    if i <"),
                STARTER.replace("...", "# if i <= x.size:\n    ..."),
            ),
            (FILE.replace("        out[i]", "#       print(i)\n        out[i]"), STARTER),
            (
                FILE.replace("element.\n", "element.\n    # Mind the end.\n"),
                STARTER.replace("...", "# Mind the end.\n    ..."),
            ),
        ],
        every=3,
    ),
    ids=["tabs", "two spaces", "column 0 before the part", "column 0 inside it", "a second comment line"],
)
def test_any_layout_is_cut_alike(choose, source, expected):
    chosen = choose(source)
    proofs.prove(chosen.tasks[0])
    assert starter(chosen.tasks[0]) == expected
    assert "by * x[i]" not in json.dumps(homework.notebook(chosen))


def test_next_weeks_solution_stays_private(tmp_path, choose):
    later = FILE[FILE.index("@exercise") :].replace("scale(", "later(").replace("by * x[i]", "'secret'")
    (tmp_path / "both.py").write_text(f"{FILE}\n{later}\nALL = [scale, later]", encoding="utf-8")
    assert "secret" not in homework.choose(["scale"], tmp_path / "both.py").definitions
    del definition.DEFINED["later"]


def test_a_comment_before_an_else_does_not_end_a_part(choose):
    assert starter(choose(FILE + "    # the others\n    else:\n        pass\n").tasks[0]) == STARTER


def test_homework_knows_its_starter_and_how_parallel_the_solution_was(choose):
    names = {}
    exec(choose(FILE.replace("check, exercise", "exercise as task").replace("@exercise", "@task")).definitions, names)
    assert starter(names["scale"]) == STARTER and names["scale"].handed_out["spread"] == 2


def test_an_argument_that_never_varies_is_found(choose):
    assert proofs.fixed_arguments(choose(FILE).tasks[0]) == ["by"]
    varied = FILE.replace('SIZES["group"], c.x * SIZES["group"]', "(by := c.pick(2, 3)), c.x * by")
    assert proofs.fixed_arguments(choose(varied).tasks[0]) == []
