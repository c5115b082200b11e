"""The [network] section."""

import re
import ssl
from functools import cached_property
from pathlib import Path

from pydantic import SecretStr, field_validator

from crawler._decoding import decode
from crawler.web.addresses import check
from store.settings import ConfigPath, Section

_PEM = re.compile(r"-----BEGIN CERTIFICATE-----[\s\w+/=]+-----END CERTIFICATE-----", re.ASCII)
_LARGEST_CA_FILE = 2**22


class NetworkSettings(Section):
    proxy: SecretStr | None = None  # it may hold a login
    no_proxy: tuple[str, ...] = ()
    ca_file: ConfigPath | None = None

    @field_validator("proxy")
    @classmethod
    def _is_a_proxy(cls, proxy: SecretStr | None) -> SecretStr | None:
        url = proxy.get_secret_value().strip() if proxy else ""
        if not url:  # as an empty HTTPS_PROXY does, this means none
            return None
        try:
            parts = check(url, credentials=True).parts
        except ValueError:
            parts = None
        if parts is None or parts.path.strip("/") or parts.query or parts.fragment:
            raise ValueError('must be like "http://host:3128", with any name:password@ percent-encoded')
        return SecretStr(url)

    @field_validator("no_proxy")
    @classmethod
    def _are_hosts(cls, hosts: tuple[str, ...]) -> tuple[str, ...]:
        if not all(re.fullmatch(r"[\w.:-]+", host) for host in hosts):
            raise ValueError('takes hosts, like ["localhost", "corp.example"]; each covers its subdomains')
        return hosts

    @field_validator("ca_file")
    @classmethod
    def _holds_certificates(cls, path: Path | None) -> Path | None:
        try:
            if path is not None:
                ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=_certificates(path))
        except ssl.SSLError:
            raise ValueError(f"{path} holds no certificate that can be read as PEM or DER") from None
        except OSError as error:
            raise ValueError(f"cannot read {path}: {error.strerror}") from None
        return path

    @cached_property
    def certificates(self) -> str:
        """Those of `ca_file`, as PEM."""
        return _certificates(self.ca_file) if self.ca_file else ""


def _certificates(path: Path) -> str:
    with path.open("rb") as file:
        raw = file.read(_LARGEST_CA_FILE)
    return "\n".join(_PEM.findall(decode(raw))) or ssl.DER_cert_to_PEM_cert(raw)
