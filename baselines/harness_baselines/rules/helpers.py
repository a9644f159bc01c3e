"""Small functions that a translation may need, for what is an expression in Java and a statement in Python."""

import re

_PARTS = {
    "bisect.": "import bisect",
    "math.": "import math",
    "re.s": "import re",
    "_store(": "def _store(items, key, value):\n    items[key] = value\n    return value",
    "_splice(": "def _splice(items, start, end, new):\n    items[start:end] = new\n    return items",
    "_extend(": "def _extend(items, new):\n    items.extend(new)\n    return items",
    "_add(": "def _add(items, item):\n    new = item not in items\n    items.add(item)\n    return new",
    "_discard(": "def _discard(items, item):\n    held = item in items\n    items.discard(item)\n    return held",
    "_compare(": "def _compare(a, b):\n    return (a > b) - (a < b)",
    "_search(": (
        "def _search(items, item):\n    place = bisect.bisect_left(items, item)\n"
        "    return place if item in items[place : place + 1] else -place - 1"
    ),
}


def prelude(code: str) -> str:
    needed = [part for use, part in _PARTS.items() if re.search(rf"\b{re.escape(use)}", code)]
    return "".join(f"{part}\n\n\n" for use, part in _PARTS.items() if part in needed or use in "".join(needed))
