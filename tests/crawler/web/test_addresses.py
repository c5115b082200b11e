"""Addresses here are only read, never contacted."""

import pytest

from crawler.web.addresses import check, normal, registrable_domain, split_url


@pytest.mark.parametrize(
    ("domain", "spellings"),
    [
        ("acme.com", ["acme.com", "acme.com/blog", "WWW.Acme.com.", "https://docs.acme.com:8443/a?b"]),
        ("acme.co.uk", ["shop.acme.co.uk"]),
        ("acme.github.io", ["https://acme.github.io/docs/"]),
        ("xn--bcher-kva.de", ["www.bücher.de"]),
        ("127.0.0.1", ["http://127.0.0.1:8000/"]),
        ("docs", ["Docs"]),
        ("acme inc.", ["Acme Inc."]),
    ],
)
def test_one_holder_has_one_domain(domain, spellings):
    assert set(map(registrable_domain, spellings)) == {domain}


@pytest.mark.parametrize(
    "url",
    ["ftp://a.example/KEY", "https:///KEY", "https://a.example:0/KEY", "https://a.example:KEY/", "http://[KEY/",
     "https://a b.example/KEY", "https://a..example/KEY", "https://me:KEY@a.example/"],
)  # fmt: skip
def test_every_reader_refuses_the_same_urls_without_quoting_them(url):
    assert normal(url) is None
    for read in (check, split_url):
        with pytest.raises(ValueError) as refused:
            read(url)
        assert "KEY" not in str(refused.value)
