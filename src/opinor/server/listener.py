"""Bind a port, and run an ASGI application on it."""

import asyncio
import socket
from typing import Any, override

import uvicorn
from starlette.types import ASGIApp

from opinor.errors import InputError

# A request whose body is still arriving is not in the queue yet, so connections need their own limit.
_MAX_CONNECTIONS = 1000
_SHUTDOWN_STALL_TIMEOUT_SECONDS = 2


def create_listener(host: str, port: int) -> socket.socket:
    """Return a listening socket. Port 0 selects any free port."""
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise InputError(f"Cannot listen on {host}, port {port}: {error}. Pass another --host or --port.") from error
    # Connections inherit this option. Without it, each response body waits 40 ms for the ACK of its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def format_url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def create_server(app: ASGIApp) -> uvicorn.Server:
    """Return a server that runs until a signal arrives, and then completes the requests that it has fully received."""
    return _GracefulServer(uvicorn.Config(app, log_level="warning", limit_concurrency=_MAX_CONNECTIONS, ws="none"))


class _GracefulServer(uvicorn.Server):
    """Shutdown waits for the model, but not for a stalled client.

    uvicorn's own `timeout_graceful_shutdown` would also cancel the requests that the model is still processing.
    """

    @override
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        watchdog = asyncio.create_task(self._abort_stalled_connections())
        try:
            await super().shutdown(sockets)
        finally:
            watchdog.cancel()

    async def _abort_stalled_connections(self) -> None:
        """Abort each connection that waits on its client at two consecutive checks, with no bytes sent in between."""
        previous_sizes: dict[Any, int] = {}
        while True:
            buffer_sizes = {
                connection.transport: connection.transport.get_write_buffer_size()
                for connection in self.server_state.connections
                if _is_waiting_on_client(connection)
            }
            for transport, _ in buffer_sizes.items() & previous_sizes.items():
                transport.abort()
            previous_sizes = buffer_sizes
            await asyncio.sleep(_SHUTDOWN_STALL_TIMEOUT_SECONDS)


def _is_waiting_on_client(connection: Any) -> bool:
    """Whether the request body is incomplete, or the client has yet to read the response."""
    cycle = getattr(connection, "cycle", None)
    return cycle is not None and bool(cycle.more_body or cycle.response_started)
