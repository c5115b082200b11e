import json
import os
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import httpx2
import pytest

from api.demo.publishers import corpus_site, sample_sites
from store.errors import SecondsourceError
from tests.rig.places import GUARD, ROOT
from tests.rig.processes import COMMAND, wait_for

PACKAGES = ("api", "crawler", "schedules", "store")
STEPS = "crawl base_gas eth_gas usdc_supply x402_spec refusal changed_page diff report"


def test_the_wheel_holds_every_file_and_runs_the_demo_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    site, work = tmp_path / "site", tmp_path / "work"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    ours = (file for package in PACKAGES for file in (ROOT / package).rglob("*.*"))
    needed = [file.relative_to(ROOT) for file in ours if file.suffix != ".pyc" and file.name[0] != "."]
    assert [path for path in needed if not (site / path).exists()] == []

    # A new environment borrows our dependencies by path, which leaves out the editable install.
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv"], check=True)
    python = tmp_path / "venv" / "bin" / "python"
    paths = os.pathsep.join(map(str, [GUARD, site, sysconfig.get_path("purelib")]))
    work.mkdir()
    (work / "secondsource.toml").write_text("the demo must not read this")
    environment = {**os.environ, "PYTHONPATH": paths, "TMPDIR": str(work), "SECONDSOURCE_CONFIG": "nor this"}
    script = f"import api.cli.main as main; assert main.__file__.startswith({str(site)!r}); main.run()"
    options = {"cwd": work, "env": environment, "capture_output": True, "text": True, "timeout": 300}
    result = subprocess.run([python, "-c", script, "demo"], **options)
    assert (result.returncode, result.stderr) == (0, ""), result.stdout
    assert result.stdout.count("PASS: ") == 4
    for shown in ("simulated", "question_type_not_supported", "FAIL: ", "[-", "SAMPLE-EDIT-1", "/freshness"):
        assert shown in result.stdout
    assert [file.name for file in work.iterdir()] == ["secondsource.toml"]


def test_the_demo_serves_a_folder_until_it_is_stopped(tmp_path):
    output = tmp_path / "output.json"
    with output.open("w") as file:
        command = [COMMAND, "demo", "--corpus", ROOT / "api/demo/pages", "--serve", "--json"]
        process = subprocess.Popen(command, stdout=file, cwd=tmp_path)
    try:
        wait_for(lambda: output.read_text().endswith("\n}\n") or process.poll() is not None, "the tour", 300)
        tour = json.loads(output.read_text())
        assert [step["step"] for step in tour["steps"] if step["ok"]] == STEPS.split()
        question = tour["steps"][4]["result"]["question"]
        assert httpx2.get(f"{tour['url']}/brief", params={"q": question}, timeout=90).status_code == 200
        process.terminate()
        assert process.wait(60) == 0
    finally:
        process.kill()
    assert not Path(tour["config"]).parent.exists()


def test_every_sample_page_says_that_it_is_one():
    pages = [page for site in sample_sites().values() for page in site.values()]
    assert pages
    assert all(b"> Sample page" in page for page in pages)


def test_a_checkout_gives_its_documents_only(tmp_path):
    wanted = {"README.md", "docs/a b.mdx", "specs/deep/c.md"}
    for path in (*wanted, "docs/logo.png", "docs/node_modules/d.md", "docs/.git/e.md", "typescript/f.md"):
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text("# A page")
    (pages,) = corpus_site(tmp_path).values()
    assert set(pages) == wanted


@pytest.mark.parametrize(("name", "problem"), [("missing", "is not one"), (".", "0 Markdown files")])
def test_a_folder_that_is_no_checkout(tmp_path, name, problem):
    with pytest.raises(SecondsourceError, match=problem):
        corpus_site(tmp_path / name)
