"""Run the real command, and the real server, as a user would."""

import json
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

COMMAND = str(Path(sys.executable).with_name("secondsource"))


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)} = {toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(toml, value)) + "]"
    return json.dumps(str(value) if isinstance(value, Path) else value)


def write_config(folder, **sections):
    """A configuration file whose store is `folder`/evidence.db, and whose crawls do not wait."""
    sections = {
        "store": {"path": "evidence.db"},
        **sections,
        "crawl": {"delay": 0, **sections.get("crawl", {})},
    }
    path = Path(folder) / "secondsource.toml"
    path.write_text("".join(f"{name} = {toml(value)}\n" for name, value in sections.items()))
    return path


def run(config, *arguments, **options):
    command = [COMMAND, "--config", str(config), *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, **{"timeout": 180, **options})


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, what="the condition", seconds=90):
    """The first true result of `condition`. The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return result


@contextmanager
def serving(config, *flags, port=None, **options):
    """Run `serve`. The process has `url`, and `log`, the path of its output."""
    port = port or free_port()
    log = Path(config).with_name(f"serve-{port}.log")
    with log.open("ab") as output:
        command = [COMMAND, "--config", str(config), "serve", "--port", str(port), *flags]
        process = subprocess.Popen(command, stdout=output, stderr=output, **options)
    process.url, process.log = f"http://127.0.0.1:{port}", log

    def healthy():
        assert process.poll() is None, log.read_text()
        try:
            with urllib.request.urlopen(f"{process.url}/health", timeout=5):
                return True
        except OSError:
            return False

    try:
        wait_for(healthy, "serve to start")
        yield process
    finally:
        process.terminate()
        try:
            process.wait(30)
        finally:
            process.kill()
