import io
import zipfile
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest

from rumorgraph.collectors.factchecks.notes import read_notes
from rumorgraph.errors import InputError

HELPFUL, MISLEADING = "CURRENTLY_RATED_HELPFUL", "MISINFORMED_OR_POTENTIALLY_MISLEADING"
# note: (classification, current status, locked status). Its post's id is 9e18 + note.
NOTES = {
    1: (MISLEADING, HELPFUL, HELPFUL),
    2: (MISLEADING, "NEEDS_MORE_RATINGS", ""),
    3: ("NOT_MISLEADING", HELPFUL, ""),
    4: (MISLEADING, "CURRENTLY_RATED_NOT_HELPFUL", ""),
    5: (MISLEADING, HELPFUL, "NEEDS_MORE_RATINGS"),
    6: (MISLEADING, HELPFUL, ""),
    7: (MISLEADING, HELPFUL, ""),
}
LATER = NOTES | {6: NOTES[2], 8: NOTES[2]}


def notes_file(notes):
    rows = [
        f'{n}\tA\t{1714521600000 + n}\t{9 * 10**18 + n}\t{kind}\t"Open quote &amp; more\t0\n'
        for n, (kind, _, _) in notes.items()
    ]
    header = "noteId\tauthor\tcreatedAtMillis\ttweetId\tclassification\tsummary\taddedLater\n"
    return header + "".join(rows)


def history_file(notes):
    rows = [f"{n}\t{locked}\t{current}\n" for n, (_, current, locked) in notes.items()]
    return "noteId\tlockedStatus\tcurrentStatus\n" + "".join(rows)


def zipped(text):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("part.tsv", text)
    return content.getvalue()


def publish(web, days_ago, notes, deleted=()):
    day = datetime.now(UTC) - timedelta(days_ago)
    folder = f"ton.twimg.com/birdwatch-public-data/{day:%Y/%m/%d}"
    web.pages[f"{folder}/noteStatusHistory/noteStatusHistory-00000.zip"] = zipped(
        history_file(notes)
    )
    for part in (0, 1):
        some = {n: note for n, note in notes.items() if n % 2 == part and n not in deleted}
        web.pages[f"{folder}/notes/notes-0000{part}.zip"] = zipped(notes_file(some))


def false_posts(web):
    found = web.column("SELECT story_id FROM labels WHERE label = 'false' ORDER BY 1")
    return [int(story.removeprefix("x:")) - 9 * 10**18 for story in found]


def test_only_helpful_notes_label_and_only_while_they_stand(web):
    publish(web, 3, NOTES)
    web.recipe({"community_notes": {}})
    web.workspace.collect("claims")
    assert false_posts(web) == [1, 6, 7]
    assert web.column("SELECT DISTINCT title FROM factchecks") == ['"Open quote & more']
    assert web.column("SELECT count(text) FROM claims") == [0]
    publish(web, 2, LATER, deleted=[7])
    web.ask_again()
    assert false_posts(web) == [1]


def test_no_snapshot_is_reported_with_the_way_round_it(web):
    web.recipe({"community_notes": {}})
    assert "import community-notes" in web.workspace.collect("claims")["warnings"][0]


def save(folder, notes):
    folder.mkdir()
    (folder / "notes-00000.zip").write_bytes(zipped(notes_file(notes)))
    (folder / "noteStatusHistory-00000.tsv").write_text(history_file(notes))
    return folder


def test_local_files_in_any_order(web, tmp_path):
    web.recipe({})
    old, new = save(tmp_path / "old", NOTES), save(tmp_path / "new", LATER)
    for paths, expected in (([old], [1, 6, 7]), ([new], [1, 7]), (old.iterdir(), [1, 7])):
        web.workspace.import_("community-notes", *paths)
        web.workspace.label()
        assert false_posts(web) == expected


def test_notes_without_their_statuses_are_refused(workspace, tmp_path):
    with pytest.raises(InputError, match="noteStatusHistory"):
        workspace.import_("community-notes", save(tmp_path / "a", NOTES) / "notes-00000.zip")


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: (
            "\ufeffNotes of May\n\n" + text.replace("\n", "\r").replace("noteId", "NoteID")
        ),
        lambda text: "".join(
            ",".join(f'"{cell.strip(chr(34))}"' for cell in line.split("\t")) + "\r\n"
            for line in text.splitlines()
        ),
    ],
)
def test_files_that_were_saved_again(workspace, tmp_path, resave):
    for name, text in (("a.csv", notes_file(NOTES)), ("b.csv", history_file(NOTES))):
        (tmp_path / name).write_bytes(resave(text).encode())
    found = workspace.import_("community-notes", tmp_path / "a.csv", tmp_path / "b.csv")
    assert found["tables"]["factchecks"] == 3


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_file_that_a_spreadsheet_saved(tmp_path, encoding):
    lines = ["noteId\ttweetId\tcreatedAtMillis\tclassification\tsummary", "  "]
    for summary in ('"A ""b"" c"', '"A" b'):
        lines.append(f"1\t20\t1700000000000\tMISINFORMED_OR_POTENTIALLY_MISLEADING\t{summary}")
    (path := tmp_path / "notes.txt").write_text("\r\n".join(lines), encoding)
    skipped = Counter()
    titles = [ruling.title for _, ruling in read_notes(path, {"1"}, skipped)]
    assert (titles, skipped) == (['A "b" c', '"A" b'], {})


def test_a_zip_file_whose_index_points_outside_it_is_damaged(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "notes.zip", "w") as archive:
        archive.writestr("notes.tsv", notes_file(NOTES))
    content = path.read_bytes()
    path.write_bytes(content[:40] + content[80:])
    with pytest.raises(ValueError, match="damaged"):
        list(read_notes(path, (), Counter()))
