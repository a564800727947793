"""What the web addresses in a column say about the stories at them."""

from functools import lru_cache

import pyarrow as pa

from rumorgraph import urls
from rumorgraph.schema.table import FLAG, TEXT

ABOUT = pa.schema(
    dict.fromkeys(("url", "story_id", "canonical_url", "publisher", "post_id"), TEXT)
    | {"is_factcheck": FLAG}
)


def described(addresses: pa.Array | pa.ChunkedArray, *, judge: bool = False) -> pa.Table:
    """A row of ABOUT for each address. `is_factcheck` means something only if asked to `judge`."""
    if isinstance(addresses, pa.ChunkedArray):
        addresses = addresses.combine_chunks()
    encoded = addresses.dictionary_encode()
    known_kind = None if judge else urls.LinkKind.PAGE
    rows = []
    for url in encoded.dictionary.to_pylist():
        story, canonical, host, kind, _ = urls.read_link(url, known_kind)
        post = None if story.startswith("web:") else story
        site = host and _site(host)
        rows.append((url, story, canonical, site, post, kind is urls.LinkKind.FACTCHECK))
    return pa.Table.from_struct_array(pa.array(rows, pa.struct(ABOUT))).take(encoded.indices)


def stories_by_url(stories: str) -> str:
    """SQL for the story at each canonical URL. An id that a file gave comes first."""
    return f"""
        SELECT canonical_url, coalesce(
            min(story_id) FILTER (NOT starts_with(story_id, 'web:')), min(story_id)) AS story_id
        FROM {stories} WHERE canonical_url IS NOT NULL GROUP BY ALL
    """


@lru_cache(maxsize=1 << 16)
def _site(host: str) -> str | None:
    return urls.site(f"https://{host}/")
