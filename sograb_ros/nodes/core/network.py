"""Decide where this process's ROS traffic, and that of its children, may go."""

import ipaddress
import os
import re
import tempfile
from pathlib import Path
from string import Template

from filelock import FileLock, Timeout

from sograb_ros.errors import InputError, SograbError, naming
from sograb_ros.paths import CONFIG

_LOOPBACK = "127.0.0.1"
_DOMAINS = 102  # ROS 2 keeps these clear of Linux's ephemeral ports
_CLAIMED = "SOGRAB_CLAIMED_DOMAIN"  # tells a child that its parent holds the domain
_held: list[object] = []  # locks and files that last as long as the process


def isolate(avoid_own: bool = False) -> int:
    """Stay on loopback, in a ROS domain that no other run on this machine uses, and return it."""
    _use_addresses([_LOOPBACK], [_LOOPBACK])
    for step in range(avoid_own, _DOMAINS):
        domain = (_own_domain() + step) % _DOMAINS if step else _own_domain()
        if _claim(domain):
            return domain
    raise SograbError("every ROS domain on this machine is taken by another run")


def stay_on_loopback() -> None:
    """Stay on loopback, unless a launch file or the user has chosen a DDS profile."""
    if "FASTRTPS_DEFAULT_PROFILES_FILE" not in os.environ:
        _use_addresses([_LOOPBACK], [_LOOPBACK])


def attach() -> None:
    """Keep the lab's own DDS settings, through which the vendors' drivers are reached."""
    if not _claim(_own_domain()):
        raise InputError(
            f"another run uses ROS domain {_own_domain()}; stop it, or set ROS_DOMAIN_ID"
        )


def reserve() -> None:
    """Keep demos and replays out of a two-machine run's domain. Its other side may hold it."""
    _claim(_own_domain())


def bridge(address: str, peer: str) -> None:
    """Talk to one other machine, `peer`, from this machine's `address`."""
    with naming("address and peer must be IPv4 addresses", catching=ValueError):
        own, other = (str(ipaddress.IPv4Address(text)) for text in (address, peer))
    _use_addresses([own, _LOOPBACK], [other, _LOOPBACK])


def namespace(*parts: str) -> str:
    """Return a ROS namespace as a prefix of names, which for the root is empty."""
    tokens = [token for part in parts for token in part.split("/") if token]
    if not all(re.fullmatch(r"[A-Za-z_]\w*", token, re.ASCII) for token in tokens):
        raise InputError(f"a namespace is made of letters, digits and _, unlike {parts[-1]!r:.60}")
    return "".join(f"/{token}" for token in tokens)


def _own_domain() -> int:
    text = os.environ.get("ROS_DOMAIN_ID") or "0"
    if not text.isdecimal():
        raise InputError(f"ROS_DOMAIN_ID must be a whole number, not {text!r}")
    return int(text)


def _claim(domain: int) -> bool:
    if os.environ.get(_CLAIMED) != str(domain):
        name = f"sograb-{os.getuid()}-domain-{domain}.lock"
        lock = FileLock(Path(tempfile.gettempdir(), name), thread_local=False)
        try:
            lock.acquire(timeout=0)
        except Timeout:
            return False
        _held.append(lock)
    os.environ["ROS_DOMAIN_ID"] = os.environ[_CLAIMED] = str(domain)
    return True


def _use_addresses(interfaces: list[str], peers: list[str]) -> None:
    text = Template((CONFIG / "dds" / "fastdds.xml").read_text("utf-8")).substitute(
        interfaces="".join(f"<address>{address}</address>" for address in interfaces),
        peers="".join(f"<locator><udpv4><address>{p}</address></udpv4></locator>" for p in peers),
    )
    folder = tempfile.TemporaryDirectory(prefix="sograb-dds-")
    _held.append(folder)
    profile = Path(folder.name, "fastdds.xml")
    profile.write_text(text, "utf-8")
    os.environ.pop("ROS_STATIC_PEERS", None)
    os.environ.pop("ROS_DISCOVERY_SERVER", None)
    os.environ.update(
        RMW_IMPLEMENTATION="rmw_fastrtps_cpp",
        FASTRTPS_DEFAULT_PROFILES_FILE=str(profile),
        # Any other range would add transports of its own, which listen on every interface.
        ROS_AUTOMATIC_DISCOVERY_RANGE="SYSTEM_DEFAULT",
    )
