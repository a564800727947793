"""Puts fact-checks and stories into a workspace, as collectors would."""

from datetime import UTC, datetime, timedelta

from rumorgraph.schema.ids import content_id
from rumorgraph.urls import story_id


def day(number):
    return datetime(2024, 1, 1, tzinfo=UTC) + timedelta(days=number)


class World:
    def __init__(self, workspace):
        self.workspace = workspace
        self.rows = {"claims": [], "factchecks": [], "appearances": [], "stories": []}

    def check(self, claim, rating, *urls, by="checker.example", on=0, role="appearance"):
        """One ruling on a claim, with the stories that it names. Returns the ruling's URL."""
        claim_id, check_id = content_id("claim", claim), content_id("check", claim, by)
        url = f"https://{by}/rulings/{check_id[6:]}"
        self.rows["claims"].append({"claim_id": claim_id, "text": claim})
        ruling = {"factcheck_id": check_id, "claim_id": claim_id, "url": url, "publisher": by}
        self.rows["factchecks"].append(ruling | {"rating": rating, "published_at": day(on)})
        for found in urls:
            named = {"claim_id": claim_id, "story_id": story_id(found), "url": found}
            self.rows["appearances"].append(named | {"role": role, "factcheck_id": check_id})
            self.story(found, discovery=role)
        return url

    def story(self, url, **columns):
        self.rows["stories"].append({"story_id": story_id(url), "url": url, **columns})

    def recipe(self, text):
        self.workspace.recipe_path.write_text(f"[labels]\n{text}\n")

    def label(self):
        with self.workspace.store.transaction("test") as change:
            for name, rows in self.rows.items():
                change.observe(name, rows)
                rows.clear()
        return self.workspace.label()

    def labels(self, column="label"):
        """Each labelled story's URL with its label."""
        self.label()
        return self.by_url(column, "labels")

    def by_url(self, column, table):
        query = f"SELECT url, {column} AS value FROM {table} JOIN stories USING (story_id)"
        return {row["url"]: row["value"] for row in self.workspace.sql(query)}
