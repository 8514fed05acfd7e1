"""run.py, with the slow installing replaced by a note that it was asked for."""

import importlib.util
import mimetypes
import shutil
import tomllib

import pytest
from packaging.requirements import Requirement
from support import ROOT


@pytest.fixture
def run(tmp_path, monkeypatch):
    for name in ("run.py", "requirements.txt", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    spec = importlib.util.spec_from_file_location("run", tmp_path / "run.py")
    run = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(run)
    create = run.venv.create
    monkeypatch.setattr(run.venv, "create", lambda path, **options: create(path, **options | {"with_pip": False}))
    return run


def test_an_interrupted_or_outdated_install_is_done_again(run):
    def interrupted(*_):
        (run.ENVIRONMENT / "half a package").touch()
        raise KeyboardInterrupt

    run.call = interrupted
    with pytest.raises(KeyboardInterrupt):
        run.install()
    calls = []
    run.call = lambda *args: calls.append(args)
    run.install()
    run.install()
    assert len(calls) == 1
    assert not (run.ENVIRONMENT / "half a package").exists()
    (run.ROOT / "requirements.txt").write_text("numpy", encoding="utf-8")
    run.install()
    assert len(calls) == 2


def test_the_server_takes_no_types_from_the_system(run, monkeypatch):
    for extension in (".js", ".css", ".wasm"):
        monkeypatch.setitem(mimetypes.types_map, extension, "text/plain")  # as Windows' registry may have it
    handler = object.__new__(run.Handler)
    assert handler.guess_type("web/main.js").endswith("/javascript")
    assert (handler.guess_type("web.css"), handler.guess_type("a.wasm")) == ("text/css", "application/wasm")


@pytest.mark.parametrize("version", [(3, 10, 0), (3, 15, 0)])
def test_an_unsupported_python_is_explained(run, monkeypatch, version):
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match=r"need 3\.11 to 3\.14"):
        patch.setattr(run.sys, "version_info", version)
        run.main()


@pytest.mark.parametrize(("machine", "newest"), [("x86_64", "0.62.1"), ("arm64", "0.68.0")])
def test_a_mac_gets_a_numba_that_has_wheels_for_it(machine, newest):
    wanted = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["dependencies"]
    mac, allowed = {"sys_platform": "darwin", "platform_machine": machine}, ["0.62.1", "0.63.0", "0.68.0"]
    for rule in map(Requirement, wanted):
        if rule.name == "numba" and (not rule.marker or rule.marker.evaluate(mac)):
            allowed = list(rule.specifier.filter(allowed))
    assert allowed[-1] == newest
