"""The public names, one to a line. To pin new ones: `python -m tests.compatibility.interface`."""

import asyncio
import json
import tempfile
from pathlib import Path

import typer
from fastapi.routing import iter_route_contexts

from api.agents.server import build
from api.cli.main import app as cli
from api.config import load
from api.config.settings import Settings
from api.http.app import create_app
from tests.compatibility.releases import RELEASES, invoke, unpack
from tests.rig.places import ROOT
from tests.rig.publisher import Publisher

PINNED = ROOT / "tests" / "data" / "interface.txt"

_SAMPLES = ROOT / "data"
# Their JSON has no schema in the OpenAPI document, so its fields are read from a real run.
_RUNS = (
    ["facts"],
    ["changes"],
    ["readings", "base"],
    ["sales"],
    ["diff", 5],
    ["observe", _SAMPLES / "captures.jsonl"],
    ["review", 1],
    ["backup", "{folder}/backup.db"],
    ["export", "{folder}/pages.warc"],
    ["doctor"],
    ["crawl"],
)


def commands():
    """Each command's flags. Those that come before the command are under ""."""
    group = typer.main.get_command(cli)
    return {
        name: [flag for parameter in command.params for flag in parameter.opts if flag.startswith("-")]
        for name, command in {"": group, **group.commands}.items()
    }


def routes(app):
    """`(method, path)`, less the console's pages and forms, which are for people and may change."""
    return [
        (method, route.path)
        for route in iter_route_contexts(app.routes)
        for method in sorted(route.methods - {"HEAD", "OPTIONS"})
        if not route.path.startswith("/console/")
    ]


def parameters(app):
    """`(method, path, name)` for each query parameter and header."""
    return [
        (method.upper(), path, parameter["name"])
        for path, operations in app.openapi()["paths"].items()
        for method, operation in operations.items()
        for parameter in operation.get("parameters", [])
        if parameter["in"] != "path"
    ]


def settings():
    schema = Settings.model_json_schema()
    return sorted(set(_in_schema(schema, schema)))


def tools(app):
    return asyncio.run(build(app.state.service, None).list_tools())


def names(folder):
    with Publisher() as publisher:
        return _names(folder, unpack(RELEASES[0], folder, sources=[publisher.source()]))


def _names(folder, config):
    app = create_app(load(config))
    found = {f"setting {key}" for key in settings()}
    found |= {f"route {method} {path}" for method, path in routes(app)}
    found |= {f"parameter {' '.join(parameter)}" for parameter in parameters(app)}
    for name, flags in commands().items():
        found |= {" ".join(f"command {name} {flag}".split()) for flag in ["", *flags]} - {"command"}
    for tool in tools(app):
        found |= {f"tool {tool.name} {field}" for field in _in_schema(tool.input_schema, tool.input_schema)}
    document = app.openapi()
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            bodies = {"request": operation.get("requestBody", {}), "reply": operation["responses"]["200"]}
            for side, body in bodies.items():
                schema = body.get("content", {}).get("application/json", {}).get("schema", {})
                found |= {f"{side} {method.upper()} {path} {field}" for field in _in_schema(schema, document)}
    found |= {f"error {field}" for field in document["components"]["schemas"]["Error"]["properties"]}
    for run in _RUNS:
        output = invoke(config, *(str(word).replace("{folder}", str(folder)) for word in run), "--json")
        found |= {f"output {run[0]} {field}" for field in _in_value(json.loads(output.stdout))}
    app.state.service.store.close()
    return found


def _in_schema(schema, document, prefix=""):
    if not isinstance(schema, dict):
        return
    if reference := schema.get("$ref"):
        target = document
        for step in reference.split("/")[1:]:
            target = target[step]
        yield from _in_schema(target, document, prefix)
    for choice in (*schema.get("anyOf", ()), *schema.get("oneOf", ()), *schema.get("allOf", ())):
        yield from _in_schema(choice, document, prefix)
    yield from _in_schema(schema.get("items"), document, prefix)
    yield from _in_schema(schema.get("additionalProperties"), document, f"{prefix}*.")
    for name, inner in schema.get("properties", {}).items():
        yield prefix + name
        yield from _in_schema(inner, document, f"{prefix}{name}.")


def _in_value(value, prefix=""):
    if isinstance(value, list):
        for item in value:
            yield from _in_value(item, prefix)
    elif isinstance(value, dict):
        for name, inner in value.items():
            yield prefix + name
            yield from _in_value(inner, f"{prefix}{name}.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        kept = PINNED.read_text().splitlines() if PINNED.exists() else []
        PINNED.write_text("".join(f"{name}\n" for name in sorted({*kept, *names(Path(scratch))})))
