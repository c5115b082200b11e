"""Run the Dockerfile's steps without Docker, and then use the result as a container would.

    sudo python -m tests.image [PYTHON]

Its folders are put under a temporary one. PYTHON stands in for the base image's, and the image's user must
be able to run it. It installs packages and downloads the models; the service talks only to loopback.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from api.demo.nodes import simulated_nodes
from tests.rig.places import ROOT
from tests.rig.processes import free_port, toml, wait_for
from tests.rig.publisher import Publisher
from tests.rig.shop import client_for
from tests.rig.world import QUESTIONS, SAMPLES


def build(root, python, port):
    """The last value of each instruction, and the options with which to run the image's commands."""
    text = re.sub(r"\\\n|^#.*\n", "", (ROOT / "Dockerfile").read_text(), flags=re.MULTILINE)
    text = re.sub(r"/(opt|srv|usr/src)/secondsource", rf"{root}\g<0>", text)
    text = text.replace("0.0.0.0", "127.0.0.1").replace("8000", str(port))
    (root / "bin").mkdir()
    (root / "bin" / "python").symlink_to(python)
    image = {}
    for word, rest in (line.split(None, 1) for line in text.splitlines() if line):
        image[word] = rest
        if word == "FROM":
            options = {"env": {**os.environ, "PATH": f"{root}/bin:{os.defpath}"}}
            options["env"].pop("PYTHONPATH", None)
        elif word == "ENV":
            pairs = rest.replace("$PATH", options["env"]["PATH"]).split()
            options["env"].update(pair.split("=", 1) for pair in pairs)
        elif word == "WORKDIR":
            os.makedirs(rest, exist_ok=True)
            options["cwd"] = rest
        elif (word, rest) == ("COPY", ". ."):  # the stages share their folders, so no other copies anything
            for name in re.findall(r"^!(.*)", (ROOT / ".dockerignore").read_text(), re.MULTILINE):
                (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(
                    ROOT / name, Path(options["cwd"], name)
                )
        elif word == "RUN":
            subprocess.run(re.sub(r"^--mount=\S+", "", rest), shell=True, check=True, **options)
        elif word == "USER":
            user, group = map(int, rest.split(":"))
            options.update(user=user, group=group, extra_groups=[])
    shutil.rmtree(root / "usr")
    return image, options


def use(image, options, port, sources, chains):
    options["env"]["SECONDSOURCE_TOKEN"] = "sesame"
    # The image's own file, with the public sources and nodes replaced.
    config = Path(options["cwd"], "secondsource.toml")
    own = re.findall(r"^\[(?:store|operator|backup)\]\n.*\n", config.read_text(), re.MULTILINE)
    config.write_text(f"sources = {toml(sources)}\nchains = {toml(chains)}\n{''.join(own)}")
    program, check = json.loads(image["ENTRYPOINT"]), json.loads(image["HEALTHCHECK"].partition("CMD")[2])

    def is_healthy():
        return subprocess.run(check, capture_output=True, **options).returncode == 0

    assert not is_healthy()
    server = subprocess.Popen(program + json.loads(image["CMD"]), **options)
    try:
        wait_for(is_healthy, "the health check")
        with client_for(f"http://127.0.0.1:{port}") as client:
            for question in QUESTIONS:
                wait_for(lambda q=question: client.get("/brief", params={"q": q}).is_success, question)
            report = client.get("/freshness", headers={"Authorization": "Bearer sesame"}).json()
    finally:
        server.terminate()
    assert server.wait(30) == 0
    assert (report["models"]["ready"], report["backups"]["state"]) == (True, "ok")
    for command in (["restore", f"backups/{report['backups']['newest']}"], ["doctor"]):
        subprocess.run(program + command, check=True, **options)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        port = free_port()
        built = build(Path(folder), sys.argv[1] if sys.argv[1:] else sys.executable, port)
        with Publisher() as publisher, simulated_nodes() as chains:
            publisher.serve_folder(SAMPLES)
            use(*built, port, [publisher.source()], chains)
    print("Every step ran, and the service worked as the image's user.")
