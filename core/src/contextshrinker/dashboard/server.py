"""Serves the dashboard to this user's browser, and to no other site in it.

Its thread sleeps until a request comes, and the pages' code is loaded only then.
"""

import socket
import sys
import threading
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any, Self
from urllib.parse import parse_qsl

from contextshrinker.core.errors import ContextShrinkerError
from contextshrinker.core.project import Project
from contextshrinker.dashboard import address
from contextshrinker.loopback import is_own_connection

_HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "SAMEORIGIN",
}


class Dashboard:
    """Runs from its creation until `close`. Without a port, it takes the first that is free."""

    def __init__(self, project: Project, port: int | None = None) -> None:
        self._server = _bound(project, address.ports(project.root) if port is None else (port,))
        self.port: int = self._server.server_address[1]
        self.url = address.url(self.port)
        self._claim = address.claim(project.root, self.port)
        with suppress(OSError):  # it only lets `dashboard` find this one
            self._claim.acquire(timeout=10)  # `address.running` holds it for a moment
        self._closed = False
        self._thread = threading.Thread(target=self._serve, name="dashboard", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closed = True
        self._claim.release()
        with suppress(OSError):
            socket.create_connection((address.HOST, self.port), timeout=1).close()  # wakes it
            self._thread.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _serve(self) -> None:
        with self._server:
            while not self._closed:
                self._server.handle_request()  # `serve_forever` would poll


class _Server(ThreadingTCPServer):
    allow_reuse_address = sys.platform != "win32"  # there, it takes a port that is in use
    daemon_threads = True
    request_queue_size = 64
    project: Project

    def verify_request(self, request: Any, client_address: Any) -> bool:
        return is_own_connection(client_address[1], self.server_address[1])

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # the browser has moved on
            super().handle_error(request, client_address)


def _bound(project: Project, ports: tuple[int, ...]) -> _Server:
    for port in ports:
        try:
            server = _Server((address.HOST, port), _Handler)
        except OSError as error:
            cause = error.strerror
        else:
            server.project = project
            return server
    raise ContextShrinkerError(f"Cannot serve the dashboard on port {port}: {cause}. Try another.")


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    timeout = 30

    def do_GET(self) -> None:
        path, _, query = self.path.partition("?")
        if not self._is_ours(path):
            self._send(
                HTTPStatus.FORBIDDEN, "text/plain", b"Open the dashboard by its own address."
            )
            return
        from contextshrinker.dashboard.routes import respond

        self._send(*respond(self.server.project, path, dict(parse_qsl(query))))

    def _is_ours(self, path: str) -> bool:
        """Not for a name that another site has pointed here, nor from another site's page."""
        host = self.headers.get("Host", "").lower()
        return (
            host.partition(":")[0] in (address.HOST, "localhost")  # a tunnel may change the port
            and self.headers.get("Origin") in (None, f"http://{host}")
            # A link from elsewhere may lead to the front page, which holds no data.
            and (path == "/" or self.headers.get("Sec-Fetch-Site") in (None, "none", "same-origin"))
        )

    def _send(self, status: HTTPStatus, kind: str, body: bytes) -> None:
        self.send_response(status)
        described = {"Content-Type": f"{kind}; charset=utf-8", "Content-Length": str(len(body))}
        for name, value in (_HEADERS | described).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """A server's standard error is its client's log, which polling would fill."""
