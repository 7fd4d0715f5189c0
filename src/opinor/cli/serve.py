"""Serve extraction over HTTP, with a page to paste text into."""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from ipaddress import ip_address

from opinor.errors import InputError, require_extra
from opinor.models.loader import load


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--model", default="default", metavar="NAME_OR_DIR", help="default: default")
    parser.add_argument("--statements", action="store_true", help="include factual reported speech")
    parser.add_argument("--no-judgments", dest="judgments", action="store_false", help="omit evaluative wording")
    parser.add_argument("--min-confidence", type=float, default=0.0, metavar="P", help="omit less confident rows")
    parser.add_argument("--host", default="127.0.0.1", help="default: 127.0.0.1, which only this machine can reach")
    parser.add_argument("--port", type=int, default=8000, help="default: 8000; 0 selects any free port")
    parser.add_argument("--max-mb", type=float, default=5, metavar="MB", help="the largest request (default: 5)")
    parser.add_argument(
        "--max-waiting", type=int, default=128, metavar="N", help="reject requests while N are queued (default: 128)"
    )


def run(args: Namespace) -> int:
    with require_extra("server", "The server"):
        from opinor.server import create_app
        from opinor.server.listener import create_listener, create_server, format_url
    if not 0.001 <= args.max_mb <= 1000:
        raise InputError(f"--max-mb is {args.max_mb:g}. Pass a size from 0.001 to 1000.")
    if args.max_waiting < 1:
        raise InputError(f"--max-waiting is {args.max_waiting}. Pass 1 or more.")
    with create_listener(args.host, args.port) as listener:
        extractor = load(
            args.model, statements=args.statements, judgments=args.judgments, min_confidence=args.min_confidence
        )
        app = create_app(extractor, max_bytes=round(args.max_mb * 1_000_000), max_waiting=args.max_waiting)
        if not ip_address(listener.getsockname()[0]).is_loopback:
            print("Other machines can reach this server, and it has no authentication.", file=sys.stderr)
        print(f"Serving on {format_url(listener)} (requests up to {args.max_mb:g} MB). Ctrl-C stops.", file=sys.stderr)
        with suppress(KeyboardInterrupt):
            create_server(app).run([listener])
    return 0
