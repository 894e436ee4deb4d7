"""The OpenAPI document as a page to read. It is plain HTML, so it needs no script and nothing from elsewhere."""

import re
from collections.abc import Iterator
from html import escape
from typing import Any

Json = dict[str, Any]

STYLE = """
:root { color-scheme: light dark; font: 1rem/1.5 system-ui, sans-serif }
body { max-width: 58rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word }
h1, h2 { font-family: Georgia, serif; font-weight: 400 }
h2 { margin-top: 3rem }
h3, code { font-family: ui-monospace, monospace; font-size: .92em }
section { border-top: 1px solid #8885; padding-bottom: 1rem; overflow-x: auto }
table { border-collapse: collapse; width: 100%; font-size: .92rem }
td { padding: .2rem 1rem .2rem 0; vertical-align: baseline }
td:nth-child(1) { width: 18% }
td:nth-child(2) { width: 34% }
"""
_LIMITS = {
    "default": "default",
    "minimum": "from",
    "maximum": "up to",
    "maxLength": "length up to",
    "maxItems": "items up to",
}


def page_of(document: Json) -> str:
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8"><title>The printroom API</title>'
        '<meta name="viewport" content="width=device-width"><link rel="icon" href="data:,">'
        '<link rel="stylesheet" href="/api/docs.css"><h1>The printroom API</h1>'
        f'<p>{_prose(document["info"]["description"])} The same for programs: <a href="/api/openapi.json">'
        f"openapi.json</a>.</p><h2>Requests</h2>{''.join(_operations(document))}<h2>Shapes</h2>"
        f"{''.join(_shapes(document))}</html>"
    )


def _operations(document: Json) -> Iterator[str]:
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            yield f"<section><h3>{method.upper()} {escape(path)}</h3><p>{_prose(operation['description'])}</p><table>"
            for parameter in operation.get("parameters", []):
                yield _row(parameter["name"], parameter["schema"], parameter.get("required", False))
            yield "</table>"
            if body := operation.get("requestBody"):
                yield f"<p>Takes {_content(body)}.</p>"
            yield f"<p>Answers with {_content(operation['responses']['200'])}.</p></section>"


def _shapes(document: Json) -> Iterator[str]:
    for name, shape in document["components"]["schemas"].items():
        rows = (_row(key, one, key in shape.get("required", ())) for key, one in shape.get("properties", {}).items())
        yield f'<section id="{escape(name)}"><h3>{escape(name)}</h3><table>{"".join(rows)}</table></section>'


def _row(name: str, schema: Json, required: bool) -> str:
    limits = [f"{word} {schema[key]}" for key, word in _LIMITS.items() if schema.get(key) not in (None, "", [])]
    facts = ", ".join([_type(schema), *(["required"] if required else []), *map(escape, limits)])
    told = next(filter(None, (one.get("description") for one in (schema, *schema.get("anyOf", ())))), "")
    return f"<tr><td><code>{escape(name)}</code></td><td>{facts}</td><td>{_prose(told)}</td></tr>"


def _content(message: Json) -> str:
    kinds = message["content"].items()
    return " or ".join(_type(one["schema"]) if kind == "application/json" else escape(kind) for kind, one in kinds)


def _type(schema: Json) -> str:
    match schema:
        case {"$ref": str(reference)}:
            name = escape(reference.rpartition("/")[2])
            return f'<a href="#{name}">{name}</a>'
        case {"anyOf": list(choices)}:
            return " or ".join(map(_type, choices))
        case {"enum": list(values)}:
            return " | ".join(f"<code>{escape(value)}</code>" for value in values)
        case {"prefixItems": list(items)}:
            return f"[{', '.join(map(_type, items))}]"
        case {"items": dict(item)}:
            return f"list of {_type(item)}"
        case {"additionalProperties": dict(value)}:
            return f"map to {_type(value)}"
    return escape(schema.get("type", "any"))


def _prose(text: str) -> str:
    return re.sub("`([^`]+)`", r"<code>\1</code>", escape(text))
