"""Extraction over HTTP. Requires the `server` extra."""

from opinor.server.app import create_app

__all__ = ["create_app"]
