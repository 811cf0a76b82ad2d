"""The OpenAPI document of the table endpoints. Pydantic generates the parameters' schemas."""

import importlib.metadata
from typing import Any

from xwins.core.table_api import query
from xwins.core.table_api.table import Table
from xwins.core.tables.registry import TABLES, load_table
from xwins.core.text.captions import ATTRIBUTION_NOTICES

MEDIA_TYPES = frozendict(csv="text/csv", json="application/json")
NOTES_HEADER, NOTICES_HEADER = "Xwins-Notes", "Xwins-Notices"

_STRING_SCHEMA = {"type": "string"}
_HEADERS = {
    NOTES_HEADER: {"description": "Notes on the rows, as a JSON list.", "schema": _STRING_SCHEMA},
    NOTICES_HEADER: {
        "description": "The sources' notices, as a JSON list.",
        "schema": _STRING_SCHEMA,
    },
}
_OTHER_RESPONSES = {
    "304": {"description": "The rows are those of the ETag in If-None-Match."},
    "400": {
        "description": "Invalid options, or insufficient data. The body is a one-line message.",
        "content": {"text/plain": {"schema": _STRING_SCHEMA}},
    },
    "503": {
        "description": "Not ready yet. Retry after Retry-After.",
        "headers": {"Retry-After": {"schema": {"type": "integer"}}},
        "content": {"text/plain": {"schema": _STRING_SCHEMA}},
    },
}


def build_document() -> dict[str, Any]:
    """Return the document. Its paths are relative to the URL that serves it."""
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "xwins",
            "version": importlib.metadata.version("xwins"),
            "description": "\n\n".join(ATTRIBUTION_NOTICES),
        },
        "servers": [{"url": "."}],
        "paths": {
            f"/{name}.{extension}": {"get": _build_operation(load_table(name), extension)}
            for name in TABLES
            for extension in MEDIA_TYPES
        },
    }


def _build_operation(table: Table, extension: str) -> dict[str, Any]:
    columns = {name: {"description": description} for name, description in table.columns.items()}
    rows_schema = {"type": "array", "items": {"type": "object", "properties": columns}}
    schema = rows_schema if extension == "json" else _STRING_SCHEMA
    return {
        "operationId": f"{table.name}_{extension}",
        "tags": [table.name],
        "description": table.description,
        "parameters": [_build_parameter(table, name) for name in query.get_endpoint_options(table)],
        "responses": {
            "200": {
                "description": "The rows, unrounded.",
                "headers": _HEADERS,
                "content": {MEDIA_TYPES[extension]: {"schema": schema}},
            },
            **_OTHER_RESPONSES,
        },
    }


def _build_parameter(table: Table, name: str) -> dict[str, Any]:
    schema = dict(table.option_schemas[name])
    del schema["title"]
    if schema["default"] is None:  # A query string has no null: the parameter is omitted.
        del schema["default"]
    if name in query.OPTION_MAXIMUMS:
        schema["maximum"] = query.OPTION_MAXIMUMS[name]
    return {
        "name": query.to_query_key(name),
        "in": "query",
        "description": schema.pop("description"),
        "schema": schema,
    }
