"""A trace's chains as files for other programs."""

from collections.abc import Iterator, Sequence
from typing import Any

from search.tracing.edges import Chain

_GRAPHML = "http://graphml.graphdrawing.org/xmlns"
_TYPES = {bool: "boolean", int: "int", float: "double"}


def edge_records(chains: Sequence[Chain], roles: dict[str, str]) -> Iterator[dict[str, Any]]:
    for number, chain in enumerate(chains, 1):
        works = {work.id: work for work in chain.works}
        for edge in chain.edges:
            record = {
                key: ",".join(map(str, one)) if isinstance(one, tuple) else one for key, one in vars(edge).items()
            }
            for end in ("source", "target"):
                work = works[record[end]]
                record |= {f"{end}_file": work.file}
                record |= {
                    f"{end}_{role}": work.catalogue.get(roles.get(role, "")) for role in ("title", "maker", "date")
                }
            yield {"chain": number, **record}


def graphml(chains: Sequence[Chain], roles: dict[str, str]) -> bytes:
    """Each edge says whether it is directed."""
    from lxml import etree

    root = etree.Element("graphml", nsmap={None: _GRAPHML})
    graph, keys, nodes = etree.Element("graph", edgedefault="undirected"), {}, set()

    def add(kind: str, facts: dict[str, Any], **attributes: str) -> None:
        element = etree.SubElement(graph, kind, attributes)
        for name, value in facts.items():
            if value is not None:
                keys[f"{kind}-{name}"] = {
                    "for": kind,
                    "attr.name": name,
                    "attr.type": _TYPES.get(type(value), "string"),
                }
                text = str(value).lower() if isinstance(value, bool) else str(value)
                etree.SubElement(element, "data", key=f"{kind}-{name}").text = "".join(
                    one if one.isprintable() else " " for one in text
                )

    for record in edge_records(chains, roles):
        for end in ("source", "target"):
            facts = {name: record.pop(f"{end}_{name}") for name in ("file", "title", "maker", "date")}
            if record[end] not in nodes:
                nodes.add(record[end])
                add("node", {"label": facts["title"] or record[end], "chain": record["chain"], **facts}, id=record[end])
        ends = {end: record.pop(end) for end in ("source", "target")}
        add("edge", record, **ends, directed="true" if record["basis"] else "false")
    for name, attributes in keys.items():
        etree.SubElement(root, "key", attributes, id=name)
    root.append(graph)
    return bytes(etree.tostring(root, xml_declaration=True, encoding="UTF-8", pretty_print=True))
