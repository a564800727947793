"""The user's tables and archives, from file to graphs."""

import csv
import io
import itertools
import random
import tarfile
import zipfile

import pytest

from rumorgraph import Workspace
from rumorgraph.errors import InputError
from rumorgraph.urls import story_id
from tests.imports.samples import dump, pairs, pheme, write

A, B = "https://news.example/a", "https://news.example/b"
POSTS = f"""post_id,user_id,parent_id,created_at,url
p3,u3,p2,2020-01-01 10:02,
p1,u1,,2020-01-01 10:00,{A}?utm_source=feed
p2,u2,p1,2020-01-01 10:01,
p4,u1,-1,2020-01-05 10:00,www.news.example/a
p5,u2,p5,2020-01-01 11:00,{B}
p6,u3,,2020-01-01 12:00,
"""


def test_one_posts_file_is_enough_for_graphs(workspace, tmp_path):
    workspace.import_("posts", write(tmp_path / "in", {"posts.csv": POSTS}))
    assert pairs(workspace, "SELECT post_id, story_id FROM shares") == dict.fromkeys(
        ("p1", "p2", "p3", "p4"), story_id(A)
    ) | {"p5": story_id(B), "p6": "p6"}
    built = workspace.build("propagation")
    assert (built["graphs"], built["nodes"], built["edges"]) == (3, 6, 4)


def test_every_post_joins_the_story_of_its_top(workspace, tmp_path):
    rng = random.Random(0)
    parents = {n: n - 1 if n < 300 else rng.choice([None, *range(n)[-9:]]) for n in range(1, 600)}
    tops = {0: 0}
    for post, parent in parents.items():
        tops[post] = post if parent is None else tops[parent]
    rows = [f"p{n},{'' if parents.get(n) is None else f'p{parents[n]}'}\n" for n in tops]
    for name, part in (("first.csv", rows[:450]), ("later.csv", rows[450:])):
        write(tmp_path, {name: "post_id,parent_id\n" + "".join(rng.sample(part, len(part)))})
        workspace.import_("posts", tmp_path / name)
    expected = {f"p{post}": f"p{top}" for post, top in tops.items()}
    assert pairs(workspace, "SELECT post_id, story_id FROM shares") == expected


def test_parents_in_a_circle_are_refused(workspace, tmp_path):
    with pytest.raises(InputError, match="circle: a, b"):
        workspace.import_("posts", write(tmp_path / "in", {"p.csv": "id,parent\na,b\nb,a\n"}))


def test_a_posts_own_address_is_not_its_story(workspace, tmp_path):
    table = "id,parent,url\n11,,https://x.com/a/status/11\n12,11,https://x.com/b/status/12\n"
    workspace.import_("posts", write(tmp_path / "in", {"p.csv": table}), platform="x")
    assert pairs(workspace, "SELECT post_id, story_id FROM shares") == {
        "x:11": "x:11",
        "x:12": "x:11",
    }


@pytest.mark.parametrize("order", [("posts", "claims", "stories"), ("stories", "claims", "posts")])
def test_files_meet_by_url_in_any_order(workspace, tmp_path, order):
    write(tmp_path, {
        "posts.csv": POSTS,
        "claims.csv": f"Claim,Verdict,URL\nThe moon is cheese,Pants on Fire,{A}\n",
        "stories.csv": f"id,url,label\ns1,{A},\ns2,{B}, TRUE\n",
    })  # fmt: skip
    for name in order:
        workspace.import_(name, tmp_path / f"{name}.csv")
    workspace.recipe_path.write_text("[labels]\nalign = false\n")
    workspace.label()
    assert pairs(workspace, "SELECT story_id, label FROM labels") == {"s1": "false", "s2": "true"}
    sizes = "SELECT story_id, count(post_id) FROM (SELECT story_id FROM stories) LEFT JOIN shares"
    assert pairs(workspace, f"{sizes} USING (story_id) GROUP BY 1") == {"s1": 4, "s2": 1, "p6": 1}


def test_a_fact_check_given_as_the_claims_address_is_not_labelled(workspace, tmp_path):
    check = "https://www.snopes.com/fact-check/moon-cheese/"
    table = f"text,rating,url\nThe moon is cheese,False,{check}\n"
    workspace.import_("claims", write(tmp_path / "in", {"claims.csv": table}))
    assert pairs(workspace, "SELECT url, publisher FROM factchecks") == {check: "snopes.com"}
    assert workspace.sql("FROM stories") == []


def test_beside_an_appearance_the_url_is_the_fact_checks(workspace, tmp_path):
    table = f"text,rating,url,appearance\nOne,False,{B},{A}\nTwo,False,{B}/2,\n"
    workspace.import_("claims", write(tmp_path / "in", {"claims.csv": table}))
    assert workspace.sql("SELECT url FROM stories") == [{"url": A}]
    assert workspace.sql("SELECT url FROM factchecks ORDER BY 1") == [{"url": B}, {"url": f"{B}/2"}]


def test_a_workspace_beside_the_files_is_not_read_as_input(tmp_path):
    workspace = Workspace(write(tmp_path, {"posts.csv": POSTS}))
    assert [workspace.import_("posts", tmp_path)["changed"] for _ in "12"] == [True, False]


def test_a_second_label_is_reported_and_neither_is_used(workspace, tmp_path):
    for label in ("true", "false"):
        found = workspace.import_(
            "stories", write(tmp_path / label, {"s.csv": f"id,label\ns,{label}"})
        )
    assert found["label_conflicts"] == 1
    assert workspace.sql("FROM labels") == []


def test_a_label_is_one_class_however_it_is_typed(workspace, tmp_path):
    table = "id,label\na,Half true\nb,HALF\xa0true.\nc,half  true\n"
    found = workspace.import_("stories", write(tmp_path / "in", {"s.csv": table}))
    assert found["labels"] == {"veracity": {"half true": 3}}


def test_users_and_follows_take_the_platforms_prefix(workspace, tmp_path):
    write(tmp_path, {
        "users.tsv": "id\tscreen_name\tfollowers_count\tverified\n1\tann\t12\tYes\nx:2\tbo\t\t\n",
        "follows.csv": "source,target\n1,2\n1,2\n2,2\n",
    })  # fmt: skip
    workspace.import_("users", tmp_path / "users.tsv", platform="x")
    found = workspace.import_("follows", tmp_path / "follows.csv", platform="x")
    assert pairs(workspace, "SELECT user_id, verified FROM users") == {"x:1": True, "x:2": None}
    assert pairs(workspace, "SELECT follower_id, followee_id FROM follows") == {"x:1": "x:2"}
    assert found["counted"] == {"self-follows dropped": 1, "repeated follows dropped": 1}


def test_bad_rows_stop_everything_unless_set_aside(cli, workspace, tmp_path):
    table = "post_id,created_at,text\na,2020-01-01,\nb,soon,=1+1\n,2020-01-01,x\n"
    folder = write(tmp_path / "in", {"1.csv": "post_id\nfirst\n", "2.csv": table})
    command, aside = ("-C", workspace.path, "import", "posts", folder), tmp_path / "bad.csv"
    message = cli.fails(*command)
    assert "2.csv, line 3, column created_at" in message and "line 4, column post_id" in message
    assert workspace.status()["commit"] == 0
    assert "would write over" in cli.fails(*command, "--set-aside", folder / "2.csv")

    assert cli.json(*command, "--set-aside", aside)["counted"] == {"bad rows set aside": 2}
    assert workspace.status()["tables"]["posts"] == 2
    rows = list(csv.DictReader(io.StringIO(aside.read_text("utf-8-sig"))))
    assert [(row["import_line"], row["text"]) for row in rows] == [("3", "'=1+1"), ("4", "x")]


def test_an_archive_gives_what_its_folder_gives(tmp_path):
    folder = pheme(tmp_path / "pheme")
    with zipfile.ZipFile(tmp_path / "inner.zip", "w") as packed:
        for path in folder.rglob("*"):
            packed.write(path, path.relative_to(tmp_path))
    with tarfile.open(tmp_path / "outer.tar.bz2", "w:gz") as packed:  # as PHEME is published
        packed.add(tmp_path / "inner.zip", "inner.zip")
    found = []
    for name in ("pheme", "inner.zip", "outer.tar.bz2"):
        workspace = Workspace(tmp_path / f"from-{name}")
        workspace.import_("pheme", tmp_path / name)
        found.append(dump(workspace, "posts", "shares", "given_labels", "events"))
    assert found[0]["posts"] and all(a == b for a, b in itertools.pairwise(found))


def test_members_stay_inside_and_under_the_limit(workspace, tmp_path):
    def zipped(name, content):
        with zipfile.ZipFile(path := tmp_path / "in.zip", "w", zipfile.ZIP_DEFLATED) as packed:
            packed.writestr(name, content)
        return path

    outside = tmp_path / "outside.csv"
    for name in ("../../outside.csv", "..\\outside.csv", str(outside)):
        with pytest.raises(InputError, match="would lie outside"):
            workspace.import_("posts", zipped(name, POSTS))
    with tarfile.open(tmp_path / "in.tar", "w") as packed:
        link = tarfile.TarInfo("posts.csv")
        link.type, link.linkname = tarfile.SYMTYPE, str(outside)
        packed.addfile(link)
    with pytest.raises(InputError, match="holds a link"):
        workspace.import_("posts", tmp_path / "in.tar")
    with pytest.raises(InputError, match="--max-unpacked-gb"):
        workspace.import_("posts", zipped("posts.csv", "a" * 2_000_000), max_unpacked_gb=0.001)
    with pytest.raises(InputError, match=r"in\.zip/posts\.csv, line 2"):
        workspace.import_("posts", zipped("posts.csv", "post_id\n1.2E+18\n"))
    (tmp_path / "in.zip").write_bytes(b"<html>Sign in</html>")
    with pytest.raises(InputError, match="is a web page"):
        workspace.import_("posts", tmp_path / "in.zip")
    assert not outside.exists() and workspace.status()["commit"] == 0
