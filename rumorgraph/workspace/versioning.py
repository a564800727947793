"""The verbs `release` and `diff`, and the earlier states that `build` can read."""

import json
import os
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from datetime import UTC, date, datetime, time
from pathlib import Path
from tempfile import TemporaryDirectory

from rumorgraph.errors import InputError
from rumorgraph.recipe import Recipe
from rumorgraph.store import Snapshot
from rumorgraph.store.versions import (
    Version,
    add_version,
    all_versions,
    as_of,
    at_commit,
    find_version,
)
from rumorgraph.workspace.base import Base, Result

NOW = "now"  # stands for the workspace as it is, wherever a version can be named
X_IDS_LIMIT = 1_500_000

SHAREABLE_WARNING = (
    "It holds real post and user ids, which undo the pseudonyms of any export of the same graphs. "
    "Do not give both to someone who must not identify the users."
)


class Versioning(Base):
    def release(
        self,
        version: str,
        *,
        freeze_test: bool = False,
        shareable: bool = False,
        out: str | os.PathLike[str] | None = None,
    ) -> Result:
        """Name the workspace as it is now. No data is copied.

        With `freeze_test`, the stories that are now in a test split never move to training. With
        `shareable`, also write the ids, labels, edges and splits for `restore`; the version may
        then be an earlier one.
        """
        from rumorgraph.text.hub import revisions

        if not re.fullmatch(r"\w[\w.+-]{0,99}", version) or version == NOW:
            raise InputError(f"{version!r} cannot name a version: try v1 or 2027.01.")
        self.recipe()
        with self.store.writing("release"), self.store.journal() as journal:
            latest = Snapshot.latest(self.store.tables, journal)
            found = all_versions(journal).get(version)
            if found and not shareable and found.commit != latest.commit:
                raise InputError(
                    f"Version {version} was released on {found.at[:10]}, and a version never "
                    "changes. Choose another name."
                )
            if found and freeze_test and not found.frozen:
                raise InputError(f"Version {version} was released without a frozen test set.")
            if not latest.has("stories"):
                raise InputError("There is nothing to release yet. `collect` or `import` first.")
            folder = Path(out or self.path / "releases" / version).expanduser().resolve()
            if shareable or out:
                self._check_replaceable(folder)
            text = self.recipe_path.read_text("utf-8-sig")
            named = found or add_version(
                journal, version, latest, text, revisions(self.cache), freeze_test
            )
            shared = self._share(named, folder) if shareable or out else None
        return _described(named) | {"changed": not found, "shareable": shared}

    def diff(self, a: str, b: str = NOW) -> Result:
        """What changed from version `a` to version `b`, which defaults to the present."""
        from rumorgraph.store.comparing import compare

        self.recipe()
        with self._state(a) as before, self._state(b) as after:
            changes = compare(before, after)
        with self.store.journal() as journal:
            earlier = all_versions(journal).get(a)
        # What has been forgotten is in neither any more, so it cannot show as lost.
        redacted = sum(each["rows"] for each in earlier.redactions) if earlier else 0
        return {"from": a, "to": b} | changes | {"redacted_rows": redacted}

    def _since_last_version(self) -> Result | None:
        with self.store.journal() as journal:
            commit = Snapshot.latest(self.store.tables, journal).commit
            earlier = [v.name for v in all_versions(journal).values() if v.commit < commit]
        return self.diff(earlier[-1]) if earlier else None

    def _status(self) -> Result:
        with self.store.journal() as journal:
            versions = {
                name: {"at": each.at, "frozen": each.frozen, "redactions": len(each.redactions)}
                for name, each in all_versions(journal).items()
            }
        return super()._status() | {"versions": versions}

    def _recipe_of(self, version: str | None) -> Recipe:
        recipe = self.recipe()
        if version is None or version == NOW:
            return recipe
        with self.store.journal() as journal:
            text = find_version(journal, version).recipe
        return Recipe.parse(tomllib.loads(text), f"The recipe of {version}")

    @contextmanager
    def _state(self, version: str | None = None, until: str | None = None) -> Iterator[Snapshot]:
        """The tables of a version or of now, as far as they had been observed by `until`."""
        with self.store.snapshot() as snapshot:
            if version is not None and version != NOW:
                with self.store.journal() as journal:
                    snapshot = at_commit(journal, snapshot, find_version(journal, version).commit)
            if until is None:
                yield snapshot
                return
            self.cache.mkdir(exist_ok=True)
            with TemporaryDirectory(dir=self.cache, prefix="draft-") as folder:
                yield self._relabelled(
                    as_of(snapshot, until), self._recipe_of(version), Path(folder)
                )

    def _relabelled(self, snapshot: Snapshot, recipe: Recipe, folder: Path) -> Snapshot:
        """The snapshot with labels derived from its own fact-checks, not from later ones."""
        import pyarrow.parquet as pq

        from rumorgraph.labelers.labelling import derive_labels
        from rumorgraph.schema import TABLES
        from rumorgraph.store.snapshot import File
        from rumorgraph.store.transaction import conform

        with snapshot.connect() as db:
            tables = derive_labels(db, recipe.labels, self.cache).tables()
        files = [file for file in snapshot.files if file.table not in tables]
        for name, rows in tables.items():
            pq.write_table(conform(TABLES[name], rows), folder / name)
            files.append(File(str(folder / name), name, "base", len(rows)))
        return replace(snapshot, files=tuple(files))

    def _cohorts(self, commit: int) -> dict[str, Snapshot]:
        """The versions up to a commit whose test sets are frozen."""
        with self.store.journal() as journal:
            latest = Snapshot.latest(self.store.tables, journal)
            return {
                name: at_commit(journal, latest, each.commit)
                for name, each in all_versions(journal).items()
                if each.frozen and each.commit <= commit
            }

    def _check_replaceable(self, folder: Path) -> None:
        from rumorgraph.exporters.folder import check_replaceable, earlier_export, recover

        recover(folder)
        if earlier := earlier_export(folder):
            check_replaceable(folder, earlier)

    def _share(self, version: Version, folder: Path) -> Result:
        from rumorgraph.exporters.folder import GENERATOR, MANIFEST, replacing, sealed
        from rumorgraph.store.sharing import write_shared
        from rumorgraph.store.sql import scalar

        notes = [SHAREABLE_WARNING]
        with self._state(version.name) as snapshot, replacing(folder) as draft:
            with snapshot.connect() as db:
                rows = write_shared(db, draft)
                from_x = scalar(db, "SELECT count(*) FROM posts WHERE starts_with(post_id, 'x:')")
            if from_x > X_IDS_LIMIT:
                notes.append(
                    f"It has {from_x:,} X post ids. X allows {X_IDS_LIMIT:,} to one recipient in "
                    "30 days, unless it has approved more."
                )
            # Tables of sources and platforms name endpoints and accounts: only their names go.
            kept = {"claims", "labels", "graphs", "validation"}
            recipe = self._recipe_of(version.name)
            settings = recipe.model_dump(mode="json", include=kept, exclude_unset=True)
            settings["platforms"] = {name: {} for name in recipe.platforms}
            (draft / "README.md").write_text(_readme(version, notes), "utf-8")
            manifest = _described(version) | {"generator": GENERATOR, "format": "shareable"}
            manifest |= {"recipe": settings, "rows": rows, "files": sealed(draft), "caches": []}
            (draft / MANIFEST).write_text(json.dumps(manifest, indent=1), "utf-8")
        return {"out": str(folder), "rows": rows, "notes": notes}


def moment(value: str | date | datetime) -> datetime:
    """A time in UTC unless it has a zone. A date alone means the end of that day."""
    try:
        if isinstance(value, str):
            value = (date if len(value) <= 10 else datetime).fromisoformat(value)
    except ValueError:
        raise InputError(f"{value!r} is not a date. Write it like 2027-01-31.") from None
    if not isinstance(value, datetime):
        value = datetime.combine(value, time.max)
    return value if value.tzinfo else value.replace(tzinfo=UTC)


def _described(version: Version) -> Result:
    described = asdict(version)
    del described["recipe"]
    return {"version": described.pop("name")} | described


def _readme(version: Version, notes: list[str]) -> str:
    return "\n\n".join(
        [
            f"# Version {version.name}, released {version.at[:10]}",
            "The ids, labels, edges and splits of a rumorgraph dataset, with no text or profile. "
            "To fetch those with your own credentials, run this in an empty folder:",
            "    rumorgraph restore PATH_OF_THIS_FOLDER",
            *notes,
            "",
        ]
    )
