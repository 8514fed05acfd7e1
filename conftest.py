"""What the tests and the notebooks share: an option, and one more check at the end of each chapter that nbval runs."""

import pytest


def pytest_addoption(parser):
    parser.addoption("--every-mutant", action="store_true", help="in the sweep, try all of them and not a share")


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    report = yield
    if isinstance(collector, pytest.File) and collector.path.match("book/[0-9]*.ipynb"):
        from after_run_all import AfterRunAll

        report.result.append(AfterRunAll.from_parent(collector, name="answers"))
    return report
