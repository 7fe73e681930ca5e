"""Edits the document of a save, and gives it a right checksum again."""

from zlib import crc32

import msgpack

HEADER, ROWS, RANKS, COLUMNS = range(4)


def mark(letter):
    return msgpack.ExtType(2, letter.encode())


def document_of(data):
    """Bare msgpack cannot read an array as a key, so such a key becomes a tuple."""

    def hashable(key):
        return tuple(map(hashable, key)) if type(key) is list else key

    return msgpack.unpackb(
        data, strict_map_key=False, object_pairs_hook=lambda pairs: {hashable(k): item for k, item in pairs}
    )


def forged(change, data):
    """A save with a right checksum, after `change` has edited its document."""
    document = document_of(data)
    change(document)
    document[3] = crc32(b"\x96" + b"".join(map(msgpack.packb, document[:3])))
    start = msgpack.packb([*document[:5], bytes(4)])[:-6]
    return start + msgpack.packb(crc32(start).to_bytes(4))


def replace_at(node, path, value, drop=False):
    for key in path[:-1]:
        node = node[key]
    node.pop(path[-1]) if drop and len(path) > 1 else node.__setitem__(path[-1], value)


def page_of(body, template):
    """The last page of a template, in format 3."""
    return [page for page in body["pages"] if page[HEADER][0] == template][-1]
