"""Streamable HTTP: open to this user alone, or to whoever holds a token."""

import asyncio
import os
import re
import secrets
import signal
import socket
import sys
from contextlib import suppress
from ipaddress import ip_address

import uvicorn
from mcp.server import MCPServer
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from contextshrinker.core.errors import ContextShrinkerError
from contextshrinker.loopback import is_own_connection

TOKEN_VARIABLE = "CONTEXTSHRINKER_TOKEN"
_TOKEN = re.compile(r"[!-~]{16,}")
_MAKE_ONE = 'Make one with: python -c "import secrets; print(secrets.token_urlsafe())"'


class Listener:
    """A bound port. Make it before the project, so that a wrong address costs no indexing."""

    def __init__(self, port: int, host: str | None = None) -> None:
        try:
            address = ip_address("127.0.0.1" if host in (None, "localhost") else host)
        except ValueError:
            raise ContextShrinkerError(
                f"--host takes an IP address of this machine, such as 127.0.0.1, not {host!r}."
            ) from None
        self._token = _token()
        if not (address.is_loopback or self._token):
            raise ContextShrinkerError(
                f"Serving on {address} would show the code to other machines. "
                f"Set {TOKEN_VARIABLE} to a secret that clients must send. {_MAKE_ONE}"
            )
        family = socket.AF_INET6 if address.version == 6 else socket.AF_INET
        try:
            self._socket = socket.create_server((str(address), port), family=family)
        except OSError as error:
            raise ContextShrinkerError(
                f"Cannot listen on port {port}: {error.strerror}. "
                "Choose another --http port or --host."
            ) from error
        self._host = f"[{address}]" if address.version == 6 else str(address)
        self.url = f"http://{self._host}:{self._socket.getsockname()[1]}/mcp"

    def serve(self, server: MCPServer) -> None:
        """Answer until the process is interrupted."""
        names = ("localhost", "127.0.0.1", "[::1]", self._host)
        hosts = [name + port for name in names for port in ("", ":*")]
        security = TransportSecuritySettings(
            # A page that rebinds its name has no token, and a proxy or container has any name.
            validate_host=not self._token,
            allowed_hosts=hosts,
            allowed_origins=[f"http://{host}" for host in hosts],
        )
        app: ASGIApp = server.streamable_http_app(transport_security=security)
        config = uvicorn.Config(
            _behind_token(app, self._token) if self._token else _for_own_user(app),
            log_level="warning",
            ws="none",
            proxy_headers=False,  # a client must not say which connection is its own
            timeout_graceful_shutdown=2,
        )
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the project is closed
        print(f"Serving MCP at {self.url}", file=sys.stderr, flush=True)
        with self._socket, suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([self._socket])


def _token() -> str:
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    if token and not _TOKEN.fullmatch(token):
        raise ContextShrinkerError(
            f"{TOKEN_VARIABLE} must be at least 16 ASCII characters, with no space. {_MAKE_ONE}"
        )
    return token


def _for_own_user(app: ASGIApp) -> ASGIApp:
    refusal = PlainTextResponse(
        f"This server answers only the user who started it, unless it has a {TOKEN_VARIABLE}.",
        status_code=403,
    )

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        is_allowed = scope["type"] == "lifespan" or await asyncio.to_thread(
            is_own_connection, scope["client"][1], scope["server"][1]
        )
        await (app if is_allowed else refusal)(scope, receive, send)

    return guarded


def _behind_token(app: ASGIApp, token: str) -> ASGIApp:
    refusal = PlainTextResponse(
        f"Send the header 'Authorization: Bearer TOKEN' with the server's {TOKEN_VARIABLE}.",
        status_code=401,
        headers={"WWW-Authenticate": "Bearer"},
    )

    def is_allowed(scope: Scope) -> bool:
        scheme, _, given = Headers(scope=scope).get("authorization", "").partition(" ")
        is_right = secrets.compare_digest(given.strip().encode(), token.encode())
        return is_right and scheme.lower() == "bearer"

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        handler = app if scope["type"] == "lifespan" or is_allowed(scope) else refusal
        await handler(scope, receive, send)

    return guarded
