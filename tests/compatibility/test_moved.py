"""The import hook that serves each released module name."""

import subprocess
import sys
from importlib import import_module
from importlib.metadata import version
from importlib.resources import files
from unittest.mock import patch

import pytest

from crawler import _moved
from tests.compatibility import surface
from tests.rig.places import ROOT

OLD_NAMES = [name for name, _ in surface.pinned() if _moved.successor(name)]


def python(*arguments, cwd):
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, cwd=cwd, timeout=120)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


@pytest.mark.parametrize(
    "form", ["import {name}; got = {name}", "import {name} as got", "from {package} import {last} as got"]
)
def test_each_form_of_import_gives_todays_module(form):
    assert "api.factcheck.findings" in OLD_NAMES
    for name in OLD_NAMES:
        package, _, last = name.rpartition(".")
        today = import_module(_moved.successor(name))
        # As in a new process: an earlier import must not do this one's work.
        sys.modules.pop(name, None)
        if f"{import_module(package).__name__}.{last}" != today.__name__:
            vars(import_module(package)).pop(last, None)
        scope = {}
        exec(form.format(name=name, package=package, last=last), scope)
        assert scope["got"] is today, name
        assert today.__spec__.name == today.__name__ == _moved.successor(name)


def test_a_name_that_never_was_is_not_found():
    for name in ("api.routes.nothing", "api.nothing"):
        with pytest.raises(ModuleNotFoundError, match=name):
            import_module(name)


def test_patches_and_data_files_are_shared():
    with patch("api.app.create_app", "patched"):
        assert import_module("api.http.app").create_app == "patched"
    assert files("api.console").joinpath("templates/base.html").is_file()


def test_no_file_is_left_behind():
    places = [ROOT.joinpath(*name.split(".")) for name in _moved.MOVED]
    assert [place for place in places if place.with_suffix(".py").exists() or any(place.glob("*.py"))] == []


@pytest.mark.parametrize("package", sorted({name.partition(".")[0] for name in _moved.MOVED}))
def test_a_package_with_moved_modules_installs_the_hook(package, tmp_path):
    assert "Forwarder" in python("-c", f"import sys, {package}; print(sys.meta_path[0])", cwd=tmp_path)


def test_a_pickle_from_the_release_loads_in_a_new_process(tmp_path):
    program = (
        r"import pickle; kind = pickle.loads(b'capi.preflight.proposal\nProposal\n.');"
        "made = kind(*'abcde'); print(kind.__module__, pickle.loads(pickle.dumps(made)) == made)"
    )
    assert python("-c", program, cwd=tmp_path) == "api.tools.preflight.proposal True"


def test_the_script_that_the_release_installed_still_starts(tmp_path):
    script = "import sys; from api.cli.main import run; sys.exit(run())"
    assert version("secondsource") in python("-c", script, "--version", cwd=tmp_path)
