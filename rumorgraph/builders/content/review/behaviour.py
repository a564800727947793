"""How reviewers and products behave, after Rayana and Akoglu 2015."""

from rumorgraph.graphs import Feature

Columns = list[tuple[Feature, str]]


def _columns(*rows: tuple[str, str, str, str], instant: bool = False) -> Columns:
    return [
        (Feature(name=name, group="activity", doc=doc, encoding=encoding, instant=instant), sql)
        for name, encoding, sql, doc in rows
    ]


def _of_group(what: str, *rows: tuple[str, str, str, str]) -> Columns:
    """Each is an aggregate over the reviews of one user or product."""
    rows += (
        ("reviews", "count", "count(*)", "Reviews"),
        ("mean_rating", "number", "avg(rating)", "The mean rating"),
        ("rating_entropy", "number", "if(count(rating) > 0, entropy(rating), NULL)",
         "The entropy of the ratings"),
        ("positive_share", "raw", "avg((rating >= 4)::INTEGER)", "The share of 4 stars or more"),
        ("negative_share", "raw", "avg((rating <= 2)::INTEGER)", "The share of 2 stars or fewer"),
        ("mean_deviation", "number", "avg(deviation)", "The mean `rating_deviation`"),
        ("busiest_day", "count", f"max({what}_that_day)", "The most reviews in a day"),
        ("days_active", "count", "(epoch(max(time)) - epoch(min(time))) / 86400",
         "Days from the first review to the last"),
        ("mean_length", "count", "avg(length(text))", "Characters a review"),
    )  # fmt: skip
    named = ((f"{what}_{name}", how, sql, f"{doc}, of the {what}.") for name, how, sql, doc in rows)
    return _columns(*named)


OF_REVIEWS = _columns(
    ("stars", "number", "rating", "Its rating."),
    ("extreme", "raw", "rating IN (1, 5)", "It gives 1 star or 5."),
    ("text_length", "count", "length(text)", "Characters in its text."),
    ("rank", "count", "rank", "Its place in time among its product's reviews."),
    ("days_since_first", "count", "days", "Days since its product's first review."),
    instant=True,
) + _columns(
    ("rating_deviation", "number", "deviation", "How far it is from its product's mean rating."),
    ("only_review", "raw", "by_user = 1", "Its author wrote no other."),
)
OF_USERS = _of_group(
    "user",
    ("product_size", "number", "avg(ln(by_product))", "The mean log of the products' reviews"),
    ("smallest_product", "count", "min(by_product)", "The fewest reviews of a product"),
    ("product_newcomers", "number", "avg(newcomers)", "The mean `product_newcomer_share`"),
)
OF_PRODUCTS = _of_group(
    "product",
    ("newcomer_share", "number", "any_value(newcomers)", "The share of one-time reviewers"),
    ("user_size", "number", "avg(ln(by_user))", "The mean log of the reviewers' reviews"),
)

# What the expressions above read. Unknown users and times make no group of their own.
MEASURED = """
    SELECT *, avg((by_user = 1)::INTEGER) OVER (PARTITION BY product_id) AS newcomers FROM (
        SELECT *, abs(rating - avg(rating) OVER product) AS deviation,
            count(*) OVER product AS by_product,
            nullif(count(user_id) OVER (PARTITION BY user_id), 0) AS by_user,
            if(time IS NULL, NULL, rank() OVER (product ORDER BY time)) AS rank,
            (epoch(time) - epoch(min(time) OVER product)) / 86400 AS days,
            nullif(count(time) OVER (PARTITION BY user_id, time::DATE), 0) AS user_that_day,
            nullif(count(time) OVER (PARTITION BY product_id, time::DATE), 0) AS product_that_day
        FROM reviews WINDOW product AS (PARTITION BY product_id))
"""
