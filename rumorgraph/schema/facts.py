"""Tables of claims, rulings and stories."""

from rumorgraph.schema.table import BYTES, COUNT, FLAG, NUMBER, TEXT, TEXTS, TIME, Table

TABLES = [
    Table(
        "claims",
        ("claim_id",),
        {
            "claim_id": TEXT,
            "text": TEXT,  # null where the claim is a whole post, as in Community Notes
            "claimant": TEXT,
            "claimed_at": TIME,
            "language": TEXT,
            "topics": TEXTS,
        },
    ),
    Table(
        "factchecks",
        ("factcheck_id",),
        {
            "factcheck_id": TEXT,
            "claim_id": TEXT,
            "url": TEXT,
            "publisher": TEXT,
            "rating": TEXT,  # as written
            "rating_value": NUMBER,
            "rating_best": NUMBER,
            "rating_worst": NUMBER,
            "title": TEXT,
            "language": TEXT,
            "licence": TEXT,
            "published_at": TIME,
            "source": TEXT,  # the collector or import format that saw it
            "page_read": FLAG,  # the links in its page are among the appearances
        },
    ),
    # A story that a fact-check names or that a search for its claim found.
    Table(
        "appearances",
        ("claim_id", "story_id", "role"),
        {
            "claim_id": TEXT,
            "story_id": TEXT,
            # appearance: the markup says that the claim ran there; cited: a link in the
            # fact-check's body; search: a hit for the claim's key terms; unresolved: an
            # appearance behind a short link or snapshot, which could lead anywhere
            "role": TEXT,
            "url": TEXT,  # as found
            "factcheck_id": TEXT,
            "position": COUNT,  # among the fact-check's links
            "source": TEXT,
        },
    ),
    Table(
        "stories",
        ("story_id",),
        {
            "story_id": TEXT,
            # article, post, statement, product; without a label: link, factcheck, profile
            "kind": TEXT,
            "url": TEXT,  # as found, since search needs that spelling
            "canonical_url": TEXT,
            "title": TEXT,
            "text": TEXT,
            "author": TEXT,
            "publisher": TEXT,
            "published_at": TIME,
            "language": TEXT,
            "topics": TEXTS,
            "image_url": TEXT,
            "links": TEXTS,
            "archive_url": TEXT,  # the copy that the text is from, if not from the page itself
            "post_id": TEXT,  # the source post, where the story is one
            "discovery": TEXT,  # appearance, cited, search, control, import
        },
    ),
    Table("images", ("story_id",), {"story_id": TEXT, "image": BYTES}),
    # The pages that a source's sitemaps, feeds and listings name.
    Table(
        "listings",
        ("source", "story_id"),
        {
            "source": TEXT,
            "story_id": TEXT,
            "url": TEXT,
            "host": TEXT,
            "title": TEXT,
            "published_at": TIME,
            "changed_at": TIME,
            "position": COUNT,
            "start": TEXT,  # the address in the recipe that led here
            "choice": TEXT,  # a hash of the recipe's filters at the time
        },
    ),
    # Community Notes that are, or once were, rated helpful. The days are those of X's snapshots.
    Table(
        "notes",
        ("note_id",),
        {"note_id": TEXT, "helpful": FLAG, "status_day": TEXT, "text_day": TEXT},
    ),
]
