"""What all saved objects share: an id that follows from the index, a version, and references to other objects."""

import json

from mappings.elasticsearch import Json

# As Kibana 8 exports them. A later Kibana migrates an object from the version that it states.
CORE_VERSION = "8.8.0"
TYPE_VERSIONS = {"index-pattern": "8.0.0", "search": "10.5.0", "dashboard": "10.2.0"}


def object_id(index: str, name: str) -> str:
    """The same at every install, which thus replaces the last. No `name` has a hyphen, so no two indices collide."""
    return f"printroom-{name}-{index}"


def saved(kind: str, index: str, name: str, attributes: Json, references: list[Json]) -> Json:
    return {
        "type": kind,
        "id": object_id(index, name),
        "attributes": attributes,
        "references": references,
        "coreMigrationVersion": CORE_VERSION,
        "typeMigrationVersion": TYPE_VERSIONS[kind],
    }


def view_reference(index: str, name: str) -> Json:
    return {"type": "index-pattern", "id": object_id(index, "view"), "name": name}


def kql(query: str = "") -> Json:
    return {"query": query, "language": "kuery"}


def search_source(**more: str) -> Json:
    """The attribute that holds an object's query, which is for every work."""
    return {"kibanaSavedObjectMeta": {"searchSourceJSON": json.dumps({"query": kql(), "filter": [], **more})}}
