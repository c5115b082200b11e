"""The README's commands work, with loopback sources and nodes in place of the public ones."""

import re
import shlex
import shutil
import subprocess

from api.demo.nodes import simulated_nodes
from tests.rig.places import ROOT
from tests.rig.processes import COMMAND, run, write_config
from tests.rig.publisher import Publisher

README = (ROOT / "README.md").read_text("utf-8")
LINES = [
    shlex.split(line, comments=True)
    for block in re.findall(r"```sh\n(.*?)```", README, re.S)
    for line in block.splitlines()
]


def test_its_make_targets_exist():
    targets = {*re.findall(r"`make (\w+)`", README), *(words[1] for words in LINES if words[0] == "make")}
    assert {"demo", "test", "serve"} <= targets
    subprocess.run(["make", "--dry-run", *targets], cwd=ROOT, check=True, capture_output=True)


def test_its_commands_succeed_in_order(tmp_path):
    [init, *commands] = [words[1:] for words in LINES if words[0] == "secondsource"]
    shutil.copytree(ROOT / "data", tmp_path / "data", ignore=shutil.ignore_patterns("evidence.*"))
    subprocess.run([COMMAND, *init], cwd=tmp_path, check=True, capture_output=True)
    assert "[[sources]]" in (tmp_path / "secondsource.toml").read_text()
    with Publisher() as publisher, simulated_nodes() as chains:
        publisher.serve_folder(ROOT / "api" / "demo" / "pages")
        config = write_config(
            tmp_path, sources=[publisher.source()], chains=chains, limits={"brief_deadline": 60}
        )
        for arguments in commands:
            done = run(config, *arguments, cwd=tmp_path)
            assert done.returncode == 0 and done.stdout, (arguments, done.stdout, done.stderr)
