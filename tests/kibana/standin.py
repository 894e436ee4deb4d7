"""What the tests use in place of Kibana: its import API as documented, and its reading of a Lens chart."""

import json
import re
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler

WORKS = 12
AWKWARD = '<b>"Inv. No.": * {{x}}</b>'  # a column's name


class StandIn(BaseHTTPRequestHandler):
    """Its server has `root`, the types that are `failing`, those whose ids are `taken`, and perhaps a set `answer`."""

    def do_POST(self):
        server = self.server
        body = self.rfile.read(int(self.headers["Content-Length"]))
        server.requests.append(self.headers)
        if server.answer:
            return self.reply(*server.answer)
        path, _, query = self.path.partition("?")
        if path != f"{server.root}/api/saved_objects/_import":
            return self.reply(404, {"statusCode": 404, "error": "Not Found", "message": "Not Found"})
        (file,) = message_from_bytes(f"Content-Type: {self.headers['Content-Type']}\n\n".encode() + body).get_payload()
        well_named = file.get_param("name", header="Content-Disposition") == "file"
        if not ("kbn-xsrf" in self.headers and well_named and file.get_filename().endswith(".ndjson")):
            return self.reply(400, {"statusCode": 400, "error": "Bad Request", "message": "Malformed import"})
        done, errors = [], []
        for saved in map(json.loads, file.get_payload(decode=True).splitlines()):
            result = {"type": saved["type"], "id": saved["id"]}
            if saved["type"] in server.failing:
                errors.append(result | {"error": {"type": "missing_references"}})
            elif saved["id"] in server.stored and query != "overwrite=true":
                errors.append(result | {"error": {"type": "conflict"}})
            else:
                server.stored[saved["id"]] = saved
                done.append(result | ({"destinationId": "another-id"} if saved["type"] in server.taken else {}))
        report = {"success": not errors, "successCount": len(done), "successResults": done}
        return self.reply(200, report | ({"errors": errors} if errors else {}))

    def do_GET(self):
        self.server.requests.append(self.headers)
        self.reply(200, self.server.page)

    def reply(self, status, body, headers=()):
        is_page = isinstance(body, str)
        self.send_response(status)
        for header in [("Content-Type", "text/html" if is_page else "application/json"), *headers]:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write((body if is_page else json.dumps(body)).encode())

    def log_message(self, *_):
        pass


def of_type(objects, kind):
    return [saved for saved in objects if saved["type"] == kind]


def panels(dashboard):
    return json.loads(dashboard["attributes"]["panelsJSON"])


def charts(objects):
    """The attributes of every Lens panel, by title."""
    found = [panel for dashboard in of_type(objects, "dashboard") for panel in panels(dashboard)]
    return {panel["title"]: panel["embeddableConfig"]["attributes"] for panel in found if panel["type"] == "lens"}


def columns(chart):
    (layer,) = chart["state"]["datasourceStates"]["formBased"]["layers"].values()
    return {name: layer["columns"][name] for name in layer["columnOrder"]}


def kql_query(text):
    """Only `FIELD: *`, perhaps negated, and joined by `and`."""
    clauses = {"filter": [], "must_not": []}
    for clause in text.split(" and "):
        negated, field = re.fullmatch(r'(not )?([^\s\\():<>"*{}]+): \*', clause).groups()
        clauses["must_not" if negated else "filter"].append({"exists": {"field": field}})
    return {"bool": clauses}


def aggregation(column):
    params = column["params"]
    match column["operationType"]:
        case "terms":
            return {"terms": {"field": column["sourceField"], "size": params["size"]}}
        case "range":
            return {"histogram": {"field": column["sourceField"], "interval": 50}}  # Kibana chooses the interval
        case "filters":
            return {"filters": {"filters": {f["label"]: kql_query(f["input"]["query"]) for f in params["filters"]}}}


def counts(sent, chart):
    """A chart's data from Elasticsearch: counts by bucket, nested as its columns are."""
    request = {}
    for column in reversed([column for column in columns(chart).values() if column["isBucketed"]]):
        request = {"aggs": {"by": aggregation(column) | request}}

    def read(bucket):
        if "by" not in bucket:
            return bucket["doc_count"]
        inner = bucket["by"]["buckets"]
        by_key = inner if isinstance(inner, dict) else {each["key"]: each for each in inner}
        return {key: read(each) for key, each in by_key.items()}

    return read(sent.client.search(index=sent.name, size=0, **request)["aggregations"])
