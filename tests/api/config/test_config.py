import json
import re
import stat
from pathlib import Path

import pytest

from api import config
from api.config.settings import LimitSettings, OperatorSettings, Settings
from store.errors import ConfigError, SecondsourceError
from tests.rig.places import ROOT
from tests.rig.processes import run

SOURCE = '[[sources]]\nname = "docs"\npublisher = "docs"\nstart = ["http://127.0.0.1:1/"]\n'
SECRET = "s3cr3t-v4lue"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def load(text, name="given.toml"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return config.load(Path(name))


def problem(text):
    with pytest.raises(ConfigError) as raised:
        load(text)
    assert raised.value.message.startswith("given.toml")
    return raised.value.message


def test_the_flag_beats_the_environment_which_beats_the_local_file_and_the_defaults(monkeypatch):
    assert config.load(None).sources
    for name in ("secondsource", "named", "flag"):
        Path(f"{name}.toml").write_text(f'[operator]\ncontact = "{name}"')
    assert config.load(None).operator.contact == "secondsource"
    monkeypatch.setenv("SECONDSOURCE_CONFIG", "named.toml")
    assert config.load(None).operator.contact == "named"
    assert config.load(Path("flag.toml")).operator.contact == "flag"


def test_a_missing_file_never_falls_back_to_the_defaults(monkeypatch):
    Path("secondsource.toml").symlink_to("nowhere")
    with pytest.raises(ConfigError, match=r"secondsource\.toml: No such file"):
        config.load(None)
    monkeypatch.setenv("SECONDSOURCE_CONFIG", "gone.toml")
    with pytest.raises(ConfigError, match=r"gone\.toml"):
        config.load(None)


def test_with_a_file_no_default_host_is_merged_in():
    assert "http" not in load("").model_dump_json()


def test_relative_paths_start_at_the_files_folder(tmp_path):
    assert load("", "site/a.toml").store.path == tmp_path / "site/data/evidence.db"
    assert load('store.path = "e.db"', "site/a.toml").store.path == tmp_path / "site/e.db"


def test_the_environment_is_read_once_and_never_as_toml(monkeypatch):
    monkeypatch.setenv("WHO", 'a"\n${OTHER}\\1')
    contact = load('operator.contact = "$1 ${WHO} $${WHO}" # ${UNSET}').operator.contact
    assert contact == '$1 a"\n${OTHER}\\1 ${WHO}'


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows(encoding):
    assert load('[operator]\r\ncontact = "é"\r\n'.encode(encoding)).operator.contact == "é"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[crawll]", "unknown key crawll; did you mean crawl?"),
        ('[crawl]\nstale-after = "1h"', "did you mean stale_after?"),
        ('[store]\nstale_after = "1h"', "did you mean crawl.stale_after?"),
        ("[store]\nzzz = 1", "the keys here are path"),
        (SOURCE + "oficial = true", "unknown key sources[1].oficial; did you mean official?"),
        ('[[chains.base.nodes]]\noperater = "a"', "did you mean operator?"),
        ('[payment]\npayto = "0x"', "did you mean pay_to?"),
        ("[[sources]]\nname = 'a'", "sources[1].publisher is required"),
        ("[sources]\nname = 'a'", "sources must be a list"),
        (SOURCE * 2, "2 sources are named 'docs'"),
        ('crawl.stale_after = "soon"', "crawl.stale_after: 'soon' is not a duration"),
        ('crawl.every = "often"', "every = 'often' is not a schedule"),
        ("limits.briefs_in_flight = 0", "limits.briefs_in_flight: should be greater"),
        ('operator.token = " "', "operator.token: is empty"),
        ('operator.token = "${NO_SUCH_NAME}"', "operator.token needs the environment variable NO_SUCH_NAME"),
        ('operator.token = "${NO-SUCH}"', "operator.token has a malformed"),
        ('store.path = "a\\u0000"', "NUL"),
        ('store.path = "~no-such-user/a"', "home directory"),
        ("[store\n", "is not valid TOML"),
        ("[store]\npath =\u00a0'a'", "retype the no-break space"),
        ("[store]\npath = “a”", "retype the left double quotation mark"),
        ("a = " + "[" * 200_000, "nested too deeply"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_is_named(text, expected):
    assert expected in problem(text)


def test_an_empty_token_from_the_environment_is_an_error(monkeypatch):
    monkeypatch.setenv("TOKEN", "")
    assert "operator.token: is empty" in problem('operator.token = "${TOKEN}"')


@pytest.mark.parametrize(
    "text",
    [
        'crawl.stale_after = "${KEY}"',
        'crawl.every = "${KEY}"',
        f'operator.tokn = "{SECRET}"',
        f'operator.token = ["{SECRET}"]',
        f'operator.token = "{SECRET}',
        f'[[chains.base.nodes]]\noperator = "a"\nurl = "ftp://127.0.0.1/{SECRET}"',
        f'notify.urls = "json://127.0.0.1/{SECRET}"',
    ],
)
def test_an_error_never_shows_a_secret(text, monkeypatch):
    monkeypatch.setenv("KEY", SECRET)
    assert SECRET not in problem(text)


def test_the_written_defaults_are_the_built_in_ones_and_are_never_overwritten():
    built_in = config.load(None)
    assert built_in.chains.base
    assert built_in.chains.ethereum
    config.write_defaults(config.LOCAL_FILE)
    assert config.load(None) == built_in
    assert stat.S_IMODE(config.LOCAL_FILE.stat().st_mode) == 0o600
    config.LOCAL_FILE.write_text("# mine")
    with pytest.raises(SecondsourceError, match="left as it is"):
        config.write_defaults(config.LOCAL_FILE)
    assert config.LOCAL_FILE.read_text() == "# mine"
    with pytest.raises(SecondsourceError, match="Cannot write"):
        config.write_defaults(Path("no/such/folder.toml"))


def test_init_writes_the_named_file(tmp_path):
    result = run(tmp_path / "new.toml", "init", "--json")
    assert Path(json.loads(result.stdout)["path"]).read_text() == config.defaults()


def test_every_section_and_shared_setting_is_documented():
    documented = set(re.findall(r"`\[*([\w.]+)\]*`", (ROOT / "docs/configuration.md").read_text()))
    assert {*Settings.model_fields, *LimitSettings.model_fields, *OperatorSettings.model_fields} <= documented
