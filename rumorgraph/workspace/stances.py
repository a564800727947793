"""Labels posts' stances for the kinds of graph that read them."""

from rumorgraph.files import replace_file
from rumorgraph.schema.ids import content_id
from rumorgraph.workspace.base import Base

_TABLES = ("stories", "posts", "shares", "given_stances", "computed_stances")


class Stances(Base):
    def _label_stances(self) -> None:
        """Bring the table `computed_stances` up to date. Nothing is done if it is."""
        from rumorgraph.labelers.stance.labeler import choose_model, label_stances

        settings = self.recipe().labels
        mark = self.cache / "stances"
        with self.store.writing("label"):
            with self.store.reading() as db:
                model = choose_model(db, settings)
                if mark.is_file() and mark.read_text() == self._stance_inputs(model.fingerprint):
                    return
                rows = label_stances(db, model, self.cache)
            with self.store.transaction("label") as change:
                change.replace("computed_stances", rows)
            self.cache.mkdir(exist_ok=True)
            replace_file(mark, self._stance_inputs(model.fingerprint).encode())

    def _stance_inputs(self, model: str) -> str:
        with self.store.snapshot() as snapshot:
            return content_id("stances", model, *snapshot.fingerprint(*_TABLES))
