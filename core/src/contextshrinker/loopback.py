"""Tells this user's connections on loopback from those of the machine's other users."""

import os
import sys
from contextlib import suppress
from pathlib import Path

_READINGS = 3  # Linux gives its table in pieces, and can skip a row that moves meanwhile
_CLOSED = b"0"  # the inode of a socket that no process holds, whose user is given as root


def is_own_connection(client_port: int, server_port: int) -> bool:
    """Whether the client runs as this user. One that cannot be found does not."""
    if sys.platform != "linux":
        return is_held_by_own_process(client_port, server_port)
    for _ in range(_READINGS):
        if users := _users_of(client_port, server_port):
            return users <= {0, os.geteuid()}  # root can read the files anyway
    return False


def is_held_by_own_process(client_port: int, server_port: int) -> bool:
    """Where the system does not say whose a socket is, look among this user's processes."""
    import psutil

    user = psutil.Process().username()
    for process in reversed(list(psutil.process_iter())):  # the newest are the likeliest
        with suppress(psutil.Error):
            if process.username() == user and any(
                link.raddr and (link.laddr[1], link.raddr[1]) == (client_port, server_port)
                for link in process.net_connections("tcp")
            ):
                return True
    return False


def _users_of(client_port: int, server_port: int) -> set[int]:
    users = set()
    for table in ("tcp", "tcp6"):
        with suppress(OSError):
            for line in Path("/proc/net", table).read_bytes().splitlines()[1:]:
                _, local, remote, *_, user, _, inode = line.split()[:10]
                ports = int(local[-4:], 16), int(remote[-4:], 16)
                if ports == (client_port, server_port) and inode != _CLOSED:
                    users.add(int(user))
    return users
