"""Who may use the server. This module imports nothing heavy."""

import hmac
import ipaddress
from dataclasses import dataclass

RATE = 30  # costly requests a minute, for each visitor to a read-only server


def thumbnail_key(token: str) -> str:
    """Opens thumbnails and nothing else, so it can stand in a dashboard. The token cannot be worked out from it."""
    return _derived(token, "thumbnails")


def is_loopback(host: str) -> bool:
    address = _address(host)
    return host == "localhost" if address is None else address.is_loopback


@dataclass(frozen=True)
class Access:
    token: str | None = None
    read_only: bool = False
    names: frozenset[str] = frozenset()  # in lower case, besides localhost
    origins: frozenset[str] = frozenset()  # other sites that may call the API and frame the page
    user_header: str | None = None  # in which a proxy names the person
    proxies: tuple[str, ...] = ("127.0.0.1", "::1")  # whose headers are believed
    rate: int = RATE

    @property
    def cookie(self) -> str:
        """Its name. Browsers share cookies between ports, so two servers on one machine need two names."""
        return f"printroom-{_derived(self.token or '', 'cookie')[:8]}"

    def answers_to(self, host: str) -> bool:
        """Another site can point a name of its own at this server, but cannot pose as a numeric address."""
        return host == "localhost" or host in self.names or _address(host) is not None

    def is_proxy(self, peer: str) -> bool:
        address = _address(peer)
        return address is not None and any(address in ipaddress.ip_network(one, strict=False) for one in self.proxies)

    def is_token(self, offered: str) -> bool:
        return self.token is not None and hmac.compare_digest(offered.encode(), self.token.encode())

    def is_thumbnail_key(self, offered: str) -> bool:
        return self.token is not None and hmac.compare_digest(offered.encode(), thumbnail_key(self.token).encode())


def _derived(token: str, purpose: str) -> str:
    return hmac.new(token.encode(), purpose.encode(), "sha256").hexdigest()[:32]


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None
