"""A notebook that is downloaded from its page runs by itself."""

import base64
import re
import shutil
import zlib
from pathlib import Path

import nbformat
import pytest
from IPython.core.inputtransformer2 import TransformerManager
from nbclient import NotebookClient
from notebook_links import links_for
from program_cells import PROGRAMS, with_runnable_cpp
from support import ROOT, run_python

from scanedu.browser.playing import play
from scanedu.course.portable import set_up_cell
from scanedu.emulator.host.streams import NO_TIME

CHAPTERS = sorted((ROOT / "book").glob("*.ipynb"))


def test_the_set_up_cell_brings_its_own_package_even_to_a_command(tmp_path):
    where = "import scanedu; print(scanedu.__file__)"
    (tmp_path / "cell.py").write_text(
        "".join(set_up_cell()["source"])
        + f"""
{where}
subprocess.run([sys.executable, "-c", "{where}"])
"""
    )
    own, commands = run_python("cell.py", cwd=tmp_path).splitlines()
    assert own == commands and "scanedu-" in own and not own.startswith(str(ROOT))
    shutil.rmtree(Path(own).parents[1])


def test_a_published_book_links_to_its_branch():
    markup = links_for("05-pack.ipynb", "owner/fork/blob/colab").markup
    assert "https://colab.research.google.com/github/owner/fork/blob/colab/05-pack.ipynb" in markup


def test_each_program_in_cpp_has_a_cell_that_writes_all_that_it_needs(tmp_path, monkeypatch):
    cells = [cell for path in CHAPTERS for cell in with_runnable_cpp(path)["cells"] if cell["id"].startswith("build-")]
    assert sorted(cell["id"] for cell in cells) == sorted(f"build-{path.stem}" for path in PROGRAMS.glob("*.cu"))
    for cell in cells:
        (folder := tmp_path / cell["id"]).mkdir()
        monkeypatch.chdir(folder)
        commands = []
        shell = type("Shell", (), {"system": staticmethod(commands.append)})
        exec(TransformerManager().transform_cell("".join(cell["source"])), {"get_ipython": shell})
        (built,) = re.findall(r"nvcc .* (\w+\.cu) ", *commands)
        written = {path.name: path.read_text() for path in folder.iterdir()}
        assert written == {name: (PROGRAMS / name).read_text() for name in written}
        assert {built, *re.findall(r'#include "(.*)"', "".join(written.values()))} == set(written)


@pytest.mark.browser
@pytest.mark.sweep
def test_with_no_address_colabs_button_downloads_a_notebook_that_runs_alone(reader, server, tmp_path):
    reader.goto(f"{server.book}/03b-other-trees.html")
    assert not reader.get_by_text("Upload notebook").is_visible()
    with reader.expect_download() as download:
        reader.get_by_role("link", name="Open in Colab").click()
    assert reader.get_by_text("Upload notebook").is_visible()
    notebook = nbformat.read(download.value.path(), 4)
    nbformat.validate(notebook)
    notebook.cells = notebook.cells[: [cell.id for cell in notebook.cells].index("build-global_tree")]
    notebook.cells.append(nbformat.v4.new_code_cell("import scanedu\nprint(scanedu.__file__)"))
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    assert "scanedu-" in notebook.cells[-1].outputs[0].text
    assert "Change runtime type" in str(next(cell for cell in notebook.cells if "time_scans(" in cell.source).outputs)


@pytest.mark.browser
@pytest.mark.sweep
@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", [path.stem for path in CHAPTERS])
def test_every_edit_and_run_prints_its_result_and_no_warning(site, name, capsys):
    for packed in set(re.findall(r"playground.html#program=([\w-]+)", (site / f"{name}.html").read_text("utf-8"))):
        source = zlib.decompress(base64.urlsafe_b64decode(packed + "==")).decode()
        if "compare(" in source:  # its result is a table, which test_timing_in_the_page.py looks at
            continue
        verdict, printed = play(source), capsys.readouterr()
        assert printed.out.strip() and not printed.err, source
        is_broken_on_purpose = re.search("def one_barrier|no fence stands between", source)
        notes = [NO_TIME] if "elapsed_time" in source else []
        assert is_broken_on_purpose or (verdict and verdict.sentences[1:] == notes), (verdict.sentences, source[-600:])
