"""The HTTP routes and their error responses."""

import asyncio
import json
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, RedirectResponse

from opinor.document import Document
from opinor.errors import OpinorError
from opinor.formats.tabular.jsonl import serialize_record
from opinor.pipeline.extractor import Extractor
from opinor.server.batch_queue import BatchQueue, FilterOptions, Job, QueueFullError
from opinor.server.middleware import BodySizeLimitMiddleware
from opinor.server.paste_page import build_page_result, render_paste_page
from opinor.server.schemas import (
    MAX_TEXTS,
    BatchRequest,
    BatchResponse,
    DocumentRecord,
    ErrorResponse,
    ExtractRequest,
    HealthResponse,
    RequestOptions,
)

_JSON_MEDIA_TYPE = "application/json"
_MAX_VALIDATION_MESSAGES = 5
_DISCONNECT_POLL_SECONDS = 0.25
_ERROR_RESPONSES: dict[int | str, dict[str, Any]] = {
    413: {"model": ErrorResponse, "description": "The request exceeds the size limit."},
    422: {"model": ErrorResponse, "description": "The request is invalid, or its only text failed."},
    503: {"model": ErrorResponse, "description": "The queue is full. Retry after the seconds in Retry-After."},
}


def create_app(extractor: Extractor, *, max_bytes: int = 5_000_000, max_waiting: int = 128) -> FastAPI:
    """Return an ASGI application whose queue holds at most `max_waiting` requests and `max_bytes` new characters."""
    queue = BatchQueue(extractor, max_jobs=max_waiting, max_characters=max_bytes)
    default_options = FilterOptions(extractor.statements, extractor.judgments, extractor.min_confidence)
    limits_text = f"A request may have up to {max_bytes:,} bytes and {MAX_TEXTS:,} texts."
    page_html = render_paste_page(default_options, limits_text)
    app = FastAPI(
        title="Opinor",
        summary="Who thinks what in English text.",
        description=f"{limits_text} Offsets count Unicode code points from 0, and ends are exclusive.",
        version=version("opinor"),
        docs_url=None,  # both of FastAPI's documentation pages load their scripts from another host
        redoc_url=None,
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
        exception_handlers={
            400: _handle_parse_error,
            RequestValidationError: _handle_validation_error,
            OpinorError: _handle_model_error,
        },
    )
    app.add_middleware(BodySizeLimitMiddleware, max_bytes=max_bytes)

    def resolve_options(body: RequestOptions) -> FilterOptions:
        return default_options._replace(**body.model_dump(include=set(FilterOptions._fields), exclude_none=True))

    async def extract_documents(
        request: Request, documents: Sequence[Document], body: RequestOptions
    ) -> list[Document]:
        job = Job(documents, resolve_options(body))
        try:
            queue.submit(job)
        except QueueFullError:
            detail = "The server's queue is full. Nothing was processed: send this request again shortly."
            raise HTTPException(503, detail, headers={"Retry-After": "1"}) from None
        return await _wait_for_job(request, job)

    async def extract_document(request: Request, body: ExtractRequest) -> Document:
        [document] = await extract_documents(request, [body.to_document(1, extractor.author_column)], body)
        if document.error:
            raise HTTPException(422, document.error)
        return document

    # `name` keeps each operationId, from which OpenAPI clients derive their method names.
    @app.post("/extract", name="extract", response_model=DocumentRecord, responses=_ERROR_RESPONSES)
    async def extract_text(request: Request, body: ExtractRequest) -> Response:
        """Extract the opinions of one text."""
        document = await extract_document(request, body)
        return Response(await asyncio.to_thread(serialize_record, document), media_type=_JSON_MEDIA_TYPE)

    @app.post("/extract/batch", response_model=BatchResponse, responses=_ERROR_RESPONSES)
    async def extract_batch(request: Request, body: BatchRequest) -> Response:
        """Extract the opinions of many texts. A failed text does not stop the others."""
        documents = await extract_documents(request, body.to_documents(extractor.author_column), body)
        records = await asyncio.to_thread(b",".join, map(serialize_record, documents))
        return Response(b'{"documents": [\n%b]}\n' % records, media_type=_JSON_MEDIA_TYPE)

    @app.get("/health", name="health")
    async def get_health() -> HealthResponse:
        """Responds as soon as the model is loaded, and also while it is busy."""
        return HealthResponse(
            version=app.version, waiting=queue.waiting_count, max_waiting=max_waiting, max_bytes=max_bytes
        )

    @app.post("/render", include_in_schema=False)
    async def render_result(request: Request, body: ExtractRequest) -> Response:
        document = await extract_document(request, body)
        return _build_json_response(await asyncio.to_thread(build_page_result, document, resolve_options(body)))

    @app.get("/", include_in_schema=False)
    async def get_paste_page() -> Response:
        return HTMLResponse(page_html)

    @app.get("/docs", include_in_schema=False)
    async def redirect_to_api_docs() -> Response:
        return RedirectResponse("./#api")

    return app


async def _wait_for_job(request: Request, job: Job) -> list[Document]:
    """Return the job's result, or cancel the job if the client disconnects first."""
    future = asyncio.wrap_future(job.future)
    try:
        while not future.done():
            await asyncio.wait([future], timeout=_DISCONNECT_POLL_SECONDS)
            if not future.done() and await request.is_disconnected():
                raise HTTPException(499, "The client closed the connection.")
        return future.result()
    finally:
        future.cancel()


def _build_json_response(content: object, status_code: int = 200) -> Response:
    # json.dumps escapes to ASCII, so a lone surrogate, which UTF-8 cannot encode, is preserved.
    return Response(json.dumps(content), status_code, media_type=_JSON_MEDIA_TYPE)


async def _handle_validation_error(request: Request, error: RequestValidationError) -> Response:
    """Respond with one `detail` string, like every other error. FastAPI's default response echoes the whole input."""
    if isinstance(error.body, bytes):
        detail = 'Send JSON such as {"text": "..."}, with "Content-Type: application/json".'
    else:
        messages = map(_describe_validation_error, error.errors()[:_MAX_VALIDATION_MESSAGES])
        usage = 'Send {"text": "..."} to /extract, or {"texts": ["...", "..."]} to /extract/batch.'
        detail = " ".join([*messages, usage])
    return _build_json_response({"detail": detail}, 422)


def _describe_validation_error(error: dict[str, Any]) -> str:
    if error["type"] == "json_invalid":
        return f"The body is not JSON at character {error['loc'][-1]}: {error['ctx']['error']}."
    field_path = ".".join(map(str, error["loc"]))
    return f"{field_path:.100}: {error['msg']}."


async def _handle_parse_error(request: Request, error: Exception) -> Response:
    detail = f"The body cannot be read ({error.__cause__!s:.200}). Send JSON in UTF-8."
    return _build_json_response({"detail": detail}, 422)


async def _handle_model_error(request: Request, error: OpinorError) -> Response:
    return _build_json_response({"detail": str(error)}, 500)
