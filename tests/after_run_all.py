"""After Run All, a chapter gives an answer the verdict that the page gives it. This borrows nbval's kernel."""

import os
from unittest.mock import patch

import pytest
from answers import cell_of, wrong

from scanedu.browser.judging import judge
from scanedu.exercises.definition import DEFINED
from scanedu.exercises.handout.starters import solution

ON_THE_EMULATOR = {"SCANEDU_DEVICE": "emulator"}  # a GPU would add its time to the verdict


class AfterRunAll(pytest.Item):
    def __init__(self, **place):
        super().__init__(**place)
        self.add_marker("sweep")

    def shown_by(self, cell):
        texts = [None]

        def note(message):
            if message["msg_type"] == "execute_result":
                texts.append(message["content"]["data"]["text/plain"])

        self.parent.kernel.kc.execute_interactive(cell, output_hook=note, timeout=600)
        return texts[-1]

    def runtest(self):
        page = self.path.stem.split("-")[0].lstrip("0")
        tasks = [task for task in DEFINED.values() if task.page == page]
        answers = [(task.name, text(task)) for task in tasks for text in (wrong, solution)]
        self.shown_by(f"__import__('os').environ.update({ON_THE_EMULATOR})")
        shown = [self.shown_by(cell_of(*answer)) for answer in answers]
        with patch.dict(os.environ, ON_THE_EMULATOR):
            assert shown == [repr(judge(*answer)) for answer in answers]
        assert tasks and [text[:6] for text in shown] == ["Failed", "Passed"] * len(tasks)
