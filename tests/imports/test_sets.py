"""Published layouts, with invented content: above all the files that the real copies lack."""

import io

import numpy as np
import pytest
from scipy import sparse

from rumorgraph.collectors.archives import FORMATS
from rumorgraph.collectors.archives.sets import matrices
from rumorgraph.commands.importing import import_
from rumorgraph.errors import InputError
from tests.imports.samples import at, pairs, snowflake, tweet, write, x

LABELS = "SELECT story_id, label FROM labels"


@pytest.mark.parametrize("name", FORMATS.built_in)
def test_each_format_is_in_the_help_and_refuses_other_files(workspace, tmp_path, name):
    assert name in import_.help
    with pytest.raises(InputError):
        workspace.import_(name, write(tmp_path / "in", {"a.csv": "a,b\n1,2\n", "b.json": "{}"}))
    assert workspace.status()["commit"] == 0


def test_fakenewsnet_ids_do_not_blank_collected_tweets(workspace, tmp_path):
    story = "politifact/fake/politifact1"
    workspace.import_("fakenewsnet", write(tmp_path / "collected", {
        f"{story}/news content.json": {"title": "T", "text": "Body", "publish_date": 1.4e9},
        f"{story}/tweets/0.json": tweet(0, 1),
        f"{story}/retweets/0.json": {"retweets": [tweet(1, 2, retweeted_status=tweet(0, 1))]},
        "user_followers/1.json": {"user_id": 1, "followers": [2]},
        "user_following/2.json": {"user_id": 2, "following": []},
    }))  # fmt: skip
    index = (
        f"id,news_url,title,tweet_ids\npolitifact1,a.example/b,T,{snowflake(0)}\t{snowflake(5)}\n"
    )
    workspace.import_("fakenewsnet", write(tmp_path / "index", {"politifact_fake.csv": index}))
    query = "SELECT post_id, user_id FROM posts JOIN shares USING (post_id)"
    assert pairs(workspace, query) == {x(0): "x:1", x(1): "x:2", x(5): None}
    assert pairs(workspace, "SELECT post_id, created_at FROM posts")[x(5)] == at(5)
    assert pairs(workspace, "SELECT follower_id, followee_id FROM follows") == {"x:2": "x:1"}
    assert pairs(workspace, "SELECT publisher, text FROM stories") == {"a.example": "Body"}
    assert pairs(workspace, LABELS) == {"fakenewsnet:politifact1": "fake"}


def test_an_index_that_a_spreadsheet_rounded_is_refused(workspace, tmp_path):
    index = {"gossipcop_real.csv": "id,news_url,title,tweet_ids\ngossipcop-1,,T,9.37E+17\n"}
    with pytest.raises(InputError, match="line 2, column tweet_ids: a spreadsheet has rounded"):
        workspace.import_("fakenewsnet", write(tmp_path / "in", index))


def test_the_first_fakenewsnet_counts_rows_from_one(workspace, tmp_path):
    workspace.import_("fakenewsnet", write(tmp_path / "BuzzFeed", {
        "News.txt": "BuzzFeed_Real_1\nBuzzFeed_Fake_1\n",
        "User.txt": "a\nb\n",
        "BuzzFeedNewsUser.txt": "2\t1\t3\n",
        "BuzzFeedUserUser.txt": "2\t1\n",
    }))  # fmt: skip
    a, b, fake = (f"fakenewsnet2018:{name}" for name in ("a", "b", "BuzzFeed_Fake_1"))
    assert pairs(workspace, "SELECT source_id, target_id FROM given_edges") == {a: fake}
    assert pairs(workspace, "SELECT follower_id, followee_id FROM follows") == {b: a}


def test_hpn_takes_a_retweets_time_from_its_id(workspace, tmp_path):
    def node(kind, minutes, *children):
        time = at(minutes + 420 * (kind == 3)).timestamp()
        about = {"type": kind, "tweet_id": snowflake(minutes), "user": 1, "time": time}
        return about | {"children": children}

    root = node(1, 0, node(2, 1, node(3, 2, node(3, 3))))
    workspace.import_("fakenewsnet-hpn", write(tmp_path / "in", {"politifact_real/p.json": root}))
    assert pairs(workspace, "SELECT post_id, parent_id FROM shares")[x(3)] == x(2)
    assert pairs(workspace, "SELECT post_id, parent_id FROM posts")[x(3)] == x(1)
    assert pairs(workspace, "SELECT post_id, created_at FROM posts")[x(3)] == at(3)


def test_upfd_keeps_its_order_and_never_unpickles(workspace, tmp_path):
    def saved(save, value):
        save(file := io.BytesIO(), value)
        return file.getvalue()

    features = np.arange(10.0).reshape(5, 2)
    folder = write(tmp_path / "politifact", {
        "raw/A.txt": "0, 1\n1, 2\n3, 4\n",
        "raw/node_graph_id.npy": saved(np.save, [0, 0, 0, 1, 1]),
        "raw/graph_labels.npy": saved(np.save, [1.0, 0.0]),
        "raw/new_bert_feature.npz": saved(sparse.save_npz, sparse.csr_matrix(features)),
        "pol_id_time_mapping.pkl": b"not even a pickle",
    })  # fmt: skip
    assert "was not read" in workspace.import_("upfd", folder)["notes"][0]
    assert [row["label"] for row in workspace.sql(f"{LABELS} ORDER BY 1")] == ["fake", "real"]
    rows = workspace.sql("SELECT vector FROM given_features ORDER BY story_id, node_id")
    assert [row["vector"] for row in rows] == features.tolist()
    write(folder, {"raw/graph_labels.npy": saved(np.save, np.array([1, 0], object))})
    with pytest.raises(InputError, match=r"graph_labels\.npy"):
        workspace.import_("upfd", folder)


def test_fakehealth_is_labelled_by_its_reviews(workspace, tmp_path):
    reviews = [{"news_id": "a", "rating": 2}, {"news_id": "b", "rating": 3}]
    workspace.import_("fakehealth", write(tmp_path / "in", {"reviews/HealthStory.json": reviews}))
    assert pairs(workspace, LABELS) == {"fakehealth:a": "fake", "fakehealth:b": "real"}


def test_yelp_sets_keep_their_ids_apart(workspace, tmp_path):
    workspace.import_("yelp", write(tmp_path / "in", {
        "YelpNYC/metadata": "7\t0\t3.0\t-1\t2014-12-08\n",
        "YelpNYC/reviewContent": '7\t0\t2014-12-08\t"Fine food\n',
        "YelpZip/metadata": "7\t0\t5.0\t1\t2013-01-02\n",
    }))  # fmt: skip
    query = "SELECT user_id, [label, text] FROM posts JOIN post_labels USING (post_id)"
    assert pairs(workspace, query) == {
        "yelpnyc:user/7": ["filtered", '"Fine food'],
        "yelpzip:user/7": ["recommended", None],
    }


def test_weibo_times_are_chinas_and_a_missing_year_follows_the_source(workspace, tmp_path):
    source = {"text": "源", "time": "Mon Dec 31 23:00:00 +0800 2012", "user": "empty"}
    reposts = [{"mid": "r", "uid": "u", "parent": "", "date": "01月01日 08:00"}]
    files = {"original-microblog/0_m_1.json": source, "rumor-repost/0_m_1.json": reposts}
    workspace.import_("weibo-ced", write(tmp_path / "in", files))
    assert pairs(workspace, "SELECT post_id, created_at::TEXT FROM posts") == {
        "weibo:m": "2012-12-31 15:00:00+00",
        "weibo:r": "2013-01-01 00:00:00+00",
    }
    assert pairs(workspace, "SELECT post_id, parent_id FROM shares")["weibo:r"] == "weibo:m"


def test_liar_does_not_take_quotes_for_quoting(workspace, tmp_path):
    rows = '1.json\tfalse\t"Open\ta,b\tann' + "\t" * 9 + '\n2.json\ttrue\tShut"\ta\tbo' + "\t" * 9
    workspace.import_("liar", write(tmp_path / "in", {"valid.tsv": rows}))
    query = "SELECT text, split FROM stories JOIN published_splits ON story_id = target_id"
    assert pairs(workspace, query) == {'"Open': "val", 'Shut"': "val"}


@pytest.mark.parametrize("kind", [sparse.csr_matrix, sparse.csc_matrix, sparse.coo_matrix])
def test_a_matrix_is_read_some_rows_at_a_time(tmp_path, monkeypatch, kind):
    monkeypatch.setattr(matrices, "_CELLS", 8)
    dense = np.random.default_rng(0).integers(0, 2, (7, 3)) * np.arange(7)[:, None] / 4
    sparse.save_npz(path := tmp_path / "matrix.npz", kind(dense))
    assert np.array_equal(np.vstack(list(matrices.dense_rows(path, 7))), dense)
    with pytest.raises(InputError, match="7 rows of 3 columns, where 8"):
        list(matrices.dense_rows(path, 8))


def test_a_time_beyond_the_calendar_names_its_file(workspace, tmp_path):
    tree = {"type": 1, "tweet_id": 1, "user": 1}
    tree["children"] = [tree | {"type": 2, "time": 1e12}]
    with pytest.raises(InputError, match=r"politifact1\.json.*time"):
        workspace.import_(
            "fakenewsnet-hpn", write(tmp_path / "in", {"politifact_fake/politifact1.json": tree})
        )
