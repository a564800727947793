"""The verb `label`."""

from rumorgraph.labelers.ratings import unknown_ratings
from rumorgraph.store.sql import scalar
from rumorgraph.workspace.base import Base, Result


class Labelling(Base):
    def label(self) -> Result:
        """Derive stories' labels from the fact-checks, and choose those to collect posts for."""
        from rumorgraph.labelers.labelling import derive_labels

        settings = self.recipe().labels
        with self.store.writing("label"):
            with self.store.reading() as db:
                labelled = derive_labels(db, settings, self.cache)
            with self.store.transaction("label") as change:
                for name, rows in labelled.tables().items():
                    change.replace(name, rows)
        with self.store.reading() as db:
            return labelled.summary() | {"unknown_ratings": unknown_ratings(db, settings)}

    def _status(self) -> Result:
        settings = self.recipe().labels
        with self.store.reading() as db:
            return super()._status() | {
                "unknown_ratings": unknown_ratings(db, settings),
                "to_review": scalar(db, "SELECT count(DISTINCT story_id) FROM doubts WHERE queued"),
            }
