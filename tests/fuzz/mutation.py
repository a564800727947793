"""Small changes to an input. JSON is changed as a tree: most changes to bytes only break it."""

import copy
import json

MAX_BYTES = 1 << 16
VALUES = [
    *(None, True, False, 0, -1, 1.5, 2**31, 2**63, -(2**63) - 1, 10**30, 1e308),
    *("", " ", "0", "-1", "NaN", "1e999", "9" * 30, "x" * 3000, "\x00", "\ud83d", "İß²٣"),
    *("0001-01-01T00:00:00+23:00", "9999-12-31T23:59:59-23:00", "2024-02-30", "2024-05-01"),
    *("http://", "http://[", "https://example.org:99999/%", "at://", "at://a/b/c/d", "a/b", "@"),
    *("<p", "&#xD800;", "'; --", "=1+1"),
    *([], {}, [None], [[]], [""], [{}], {"": None}),
]
_BYTES = [
    b"\x00",
    b"\xff",
    b"\xed\xa0\x80",
    b"\n",
    b"\r",
    b"\t",
    b"9" * 25,
    *map(str.encode, "İ²٣"),
]
_BYTES += [bytes([mark]) for mark in b"\"'\\%&#<>[]{}(),;:./?=@-+ "]


def mutate(data, rng, words=(), change_bytes=None):
    """`change_bytes` is the fuzzer's own mutator, where there is one."""
    values = _json_values(data)
    if values and rng.random() < 0.85:
        for _ in range(rng.choice((1, 1, 2, 4))):
            _change_tree(values, rng, words)
        data = "\n".join(map(json.dumps, values)).encode()
    elif change_bytes and rng.random() < 0.6:
        data = change_bytes(data)
    else:
        data = _change_bytes(data, rng, words)
    return data[:MAX_BYTES]


def _json_values(data):
    """The one value of a JSON text, or each of JSON Lines. None for anything else."""
    if data.lstrip()[:1] in (b"{", b"["):
        for pieces in ([data], data.splitlines()):
            try:
                values = [json.loads(piece) for piece in pieces]
                copy.deepcopy(values)
            except (ValueError, RecursionError):
                continue
            return values
    return None


def _places(tree):
    holders, places = [tree], []
    for holder in holders:
        for key in holder if isinstance(holder, dict) else range(len(holder)):
            places.append((holder, key))
            if isinstance(holder[key], dict | list):
                holders.append(holder[key])
    return places


def _change_tree(tree, rng, words):
    if not (places := _places(tree)):
        return
    holder, key = rng.choice(places)
    old, way = holder[key], rng.randrange(8)
    if way == 0:
        del holder[key]
    elif way == 1:
        holder[key] = [old] if rng.random() < 0.7 else {str(key): old}
    elif way == 2:
        other, other_key = rng.choice(places)
        holder[key] = copy.deepcopy(other[other_key])
    elif way == 3 and isinstance(holder, list):
        holder.append(copy.deepcopy(old))
    elif way == 3 and words:
        holder[rng.choice(words).decode(errors="replace")] = copy.deepcopy(old)
    elif way == 4 and isinstance(old, str):
        changed = _change_bytes(old.encode(errors="replace"), rng, words)
        holder[key] = changed.decode(errors="replace")
    else:
        holder[key] = copy.deepcopy(rng.choice(VALUES))


def _change_bytes(data, rng, words):
    start = rng.randint(0, len(data))
    end = start + rng.choice((0, 0, 1, 1, 3, 10, 60))
    token = rng.choice(words if words and rng.random() < 0.6 else _BYTES)
    # Long runs find recursion and backtracking.
    new = rng.choice(
        (b"", token, token, token, token * 2000, data[start:end] * rng.choice((2, 500)))
    )
    return data[:start] + new + data[end:]
