"""What the tool should print, from Python's own binding of expat."""

import json
import pyexpat


def read_with_expat(document):
    """The lines of --dump, and each element's text."""
    elements, spans, open_ids, parts = [], [], [], []

    def start(name, attributes):
        parent = open_ids[-1] if open_ids else None
        open_ids.append(len(elements))
        elements.append({"id": len(elements), "parent": parent, "name": name, "attributes": attributes})
        spans.append([len(parts), None])

    def end(_name):
        spans[open_ids.pop()][1] = len(parts)

    parser = pyexpat.ParserCreate()
    parser.SetParamEntityParsing(pyexpat.XML_PARAM_ENTITY_PARSING_ALWAYS)
    parser.StartElementHandler, parser.EndElementHandler, parser.CharacterDataHandler = start, end, parts.append
    parser.Parse(document, True)
    return elements, ["".join(parts[first:last]) for first, last in spans]


def json_lines(text):
    return [json.loads(line) for line in text.split("\n")[:-1]]
