"""ASGI middleware that enforces the limit on a request body's size."""

from dataclasses import dataclass

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send


@dataclass(frozen=True)
class BodySizeLimitMiddleware:
    """Stops reading a body once it exceeds `max_bytes`. The error of Starlette's own limit does not state the limit."""

    app: ASGIApp
    max_bytes: int

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        received_bytes = 0

        async def receive_within_limit() -> Message:
            nonlocal received_bytes
            self._check_size(int(Headers(scope=scope).get("content-length", 0)))
            message = await receive()
            received_bytes += len(message.get("body", b""))  # a chunked body declares no length
            self._check_size(received_bytes)
            return message

        await self.app(scope, receive_within_limit if scope["type"] == "http" else receive, send)

    def _check_size(self, byte_count: int) -> None:
        if byte_count > self.max_bytes:
            raise HTTPException(
                413,
                f"The request is larger than this server's limit of {self.max_bytes:,} bytes. "
                "Send fewer or shorter texts, or start the server with a larger --max-mb.",
            )
