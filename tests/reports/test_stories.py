"""Labels mean what they say, pages and posts belong to their story, and ids stay whole."""

import json

import pyarrow.parquet as pq

from tests.collect.helpers import rows
from tests.facts.samples import DATA_COMMONS, FEED, article, feed, html, moved, review
from tests.imports.samples import at, pheme, snowflake, tweet, write, x

STORY = "https://news.example/2024/bridge-planned-for-town"
ADDRESS = STORY.removeprefix("https://")
INDEX = "id,news_url,title,tweet_ids\n"


def collect(web, *appearances):
    web.pages[FEED] = feed(review("bridge", appearances=appearances))
    web.recipe(DATA_COMMONS)
    web.workspace.collect()
    return web.pairs("SELECT url, text FROM stories WHERE text IS NOT NULL")


def nodes(out, kind="post"):
    return pq.read_table(f"{out}/map/nodes.{kind}.parquet").to_pylist()


def test_the_same_posts_under_a_fake_and_a_real_story_are_exposed(cli, workspace, tmp_path):
    """https://github.com/KaiDMML/FakeNewsNet/issues/39"""
    both = f"{snowflake(0)}\t{snowflake(1)}\t{snowflake(2)}"
    write(tmp_path / "in", {
        "politifact_fake.csv": f"{INDEX}politifact1,a.example/one,One,{both}\n",
        "politifact_real.csv": f"{INDEX}politifact2,b.example/two,Two,{both}\t{snowflake(3)}\n",
    })  # fmt: skip
    counted = workspace.import_("fakenewsnet", tmp_path / "in")["counted"]
    assert [count for reason, count in counted.items() if "class" in reason] == [3]


def test_an_export_says_what_each_label_number_means(workspace, tmp_path):
    """https://github.com/safe-graph/GNN-FakeNews/issues/17"""
    workspace.import_("pheme", pheme(tmp_path / "in"))
    workspace.build("propagation", task="rumour")
    workspace.export("propagation", "parquet", out := tmp_path / "out")
    assert json.loads((out / "manifest.json").read_bytes())["class_names"][1] == "rumour"
    lines = (out / "README.md").read_text("utf-8").splitlines()
    assert any("1" in line and " rumour" in line.replace("`", " ") for line in lines)


def test_a_post_from_years_before_the_article_stays_out_of_its_graph(workspace, tmp_path):
    """https://github.com/KaiDMML/FakeNewsNet/issues/89"""
    old = tweet(0, 2) | {
        "id": 281000002,
        "id_str": "281000002",
        "created_at": "Thu Sep 20 10:00:00 +0000 2007",
    }
    story = "politifact/fake/politifact1"
    write(tmp_path / "in", {
        f"{story}/news content.json": {"title": "T", "publish_date": at(0).timestamp()},
        f"{story}/tweets/1.json": tweet(5, 1),
        f"{story}/tweets/2.json": old,
    })  # fmt: skip
    counted = workspace.import_("fakenewsnet", tmp_path / "in")["counted"]
    assert counted["posts dated over a day before their article, kept"] == 1
    workspace.build("propagation", hours=24)
    out = workspace.export("propagation", "parquet", ids="real")["out"]
    assert [node["id"] for node in nodes(out)] == [x(5)]


def test_a_login_page_is_never_the_article_nor_searched_for(web):
    """https://github.com/KaiDMML/FakeNewsNet/issues/32"""
    web.pages[ADDRESS] = moved("https://news.example/account/login?next=1")
    web.pages["news.example/account/login"] = html("<form>Log in<input type=password></form>")
    assert collect(web, STORY) == {}
    assert web.column("SELECT canonical_url FROM stories") == [STORY]
    assert ("login_wall",) in rows(web.workspace, "SELECT outcome FROM fetches")


def test_a_cookie_notice_is_never_the_article(web):
    """https://github.com/several27/FakeNewsCorpus/issues/7"""
    notice = (
        "<main><p>This website uses cookies to improve your experience. By continuing to browse "
        "the site you agree to our use of cookies. Read our cookie policy to learn more.</p></main>"
    )
    web.pages |= {f"{ADDRESS}-{number}": html(notice) for number in range(3)}
    web.pages[ADDRESS] = article("Town")
    assert list(collect(web, STORY, *(f"{STORY}-{number}" for number in range(3)))) == [STORY]
    assert len(web.workspace.sql("FROM fetches WHERE outcome = 'cookie_notice'")) == 3


def test_an_article_that_is_gone_comes_from_the_web_archive(web):
    """https://github.com/KaiDMML/FakeNewsNet/issues/14"""
    web.pages[f"wayback.example/web/20240501id_/{STORY}"] = article("Archive")
    assert "The council of Archive" in collect(web, STORY)[STORY]
    assert "wayback.example" in web.column("SELECT archive_url FROM stories")[0]


def test_a_warning_page_in_place_of_a_download_is_refused(cli, web, tmp_path):
    """https://github.com/pyg-team/pytorch_geometric/issues/8787"""
    page = html("Google Drive can't scan this file for viruses.", title="Virus scan warning")
    (tmp_path / "politifact.zip").write_text(page)
    error = cli.fails("-C", tmp_path / "new", "import", "upfd", tmp_path / "politifact.zip")
    assert "politifact.zip" in error and "web page" in error
    assert not (tmp_path / "new" / "rumorgraph.toml").exists()

    web.pages[FEED] = page
    web.recipe(DATA_COMMONS, collect={"attempts": 1})
    cli.fails("-C", web.workspace.path, "collect", "claims")
    web.pages[FEED] = feed(review("bridge"))
    web.workspace.collect("claims")
    assert web.column("SELECT text FROM claims") == ["The bridge story is real"]


def test_ids_that_a_spreadsheet_rounded_are_refused(cli, workspace, tmp_path):
    """https://github.com/DocNow/hydrator/issues/118"""
    for rounded in (["1.24491E+18"], [f"12449{number}2345678900000" for number in range(9)]):
        (tmp_path / "ids.csv").write_text("\n".join(["tweet_id", *rounded]))
        command = "-C", workspace.path, "import", "posts", tmp_path / "ids.csv", "--platform", "x"
        assert "rounded" in cli.fails(*command)
    assert workspace.sql("FROM posts") == []


def test_ids_of_any_length_are_text_from_the_file_to_the_export(workspace, tmp_path):
    """https://github.com/MuMiN-dataset/mumin-build/issues/12"""
    ids = [2**31 + 1, 2**53 + 1, 2**63 + 1]
    lines = [json.dumps({"post_id": each, "user_id": each, "story_id": "s"}) for each in ids]
    (tmp_path / "posts.jsonl").write_text("\n".join(lines))
    workspace.import_("posts", tmp_path / "posts.jsonl", platform="x")
    workspace.build("propagation")
    out = workspace.export("propagation", "parquet", ids="real")["out"]
    assert {node["id"] for node in nodes(out)} == {f"x:{each}" for each in ids}
