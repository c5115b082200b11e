import tomllib
from importlib.resources import files

import pytest
from pydantic import ValidationError

from crawler.chain.settings import ChainSettings, ChainsSettings


def chain(*urls, operators="abc"):
    return ChainSettings(nodes=[{"operator": o, "url": url} for o, url in zip(operators, urls, strict=False)])


@pytest.mark.parametrize(
    "urls",
    [
        ("https://node.example/SECRET", "https://NODE.example.:443/other"),
        ("https://node.example", "https://user:SECRET@node.example"),
        ("http://localhost:8545", "http://127.0.0.1:8545/SECRET"),
        ("http://[::1]:8545", "http://127.1:8545"),
        ("http://a.example", "http://b.example", "http://a.example:80"),
    ],
)
def test_one_server_cannot_pass_as_two(urls):
    with pytest.raises(ValidationError, match="same host and port") as raised:
        chain(*urls)
    assert "SECRET" not in str(raised.value)


def test_one_operator_cannot_pass_as_two():
    with pytest.raises(ValidationError, match="same operator"):
        chain("https://a.example", "https://b.example", operators=["Acme", " acme"])


def test_one_node_is_not_enough():
    with pytest.raises(ValidationError, match="two or more"):
        chain("https://a.example")


def test_loopback_nodes_on_different_ports_are_independent():
    assert len(chain("http://127.0.0.1:8545", "http://127.0.0.1:8546").nodes) == 2


@pytest.mark.parametrize(
    "url", ["wss://a.example/SECRET", "a.example/SECRET", "https://a.example:SECRET", ""]
)
def test_a_bad_url_is_refused_without_being_shown(url):
    with pytest.raises(ValidationError, match="must be an http") as raised:
        chain(url, "https://b.example")
    assert "SECRET" not in str(raised.value)


def test_the_defaults_are_independent():
    defaults = tomllib.loads((files("crawler.chain") / "defaults.toml").read_text())
    assert list(ChainsSettings.model_validate(defaults["chains"]).configured()) == ["ethereum", "base"]
