"""Where a request may go. A document or a redirect may lead to its own zone or to a more public one, never inwards."""

from enum import IntEnum
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network


class Zone(IntEnum):
    PUBLIC = 0
    PRIVATE = 1
    THIS_MACHINE = 2
    SPECIAL = 3  # link-local, multicast, reserved, and the services that clouds offer their own machines


_PRIVATE = [*map(ip_network, ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10", "fc00::/7"))]
# Outside the link-local range: Azure's, Alibaba's, and the IPv6 ones of AWS and Google.
_CLOUD_SERVICES = [*map(ip_network, ("168.63.129.16", "100.100.100.200", "fd00:ec2::/32", "fd20:ce::254"))]
_NAT64 = ip_network("64:ff9b::/96")  # RFC 6052
_GLOBAL_UNICAST = ip_network("2000::/3")  # RFC 4291


def zone_of(address: str) -> Zone:
    """An IPv6 address that wraps an IPv4 one is judged by that."""
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        ip = IPv4Address(ip.packed[-4:]) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour or ip
    if any(ip in network for network in _CLOUD_SERVICES):
        return Zone.SPECIAL
    if ip.is_loopback:
        return Zone.THIS_MACHINE
    if any(ip in network for network in _PRIVATE):
        return Zone.PRIVATE
    ordinary = ip in _GLOBAL_UNICAST if ip.version == 6 else not ip.is_multicast and ip.packed[:3] != b"\xc0\0\0"
    return Zone.PUBLIC if ordinary and ip.is_global else Zone.SPECIAL
