"""The whole path, as a new user takes it."""

import pytest


def state(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in files if "journal.sqlite" not in path.name}


def test_the_demo_runs_every_stage_and_a_second_run_repeats_none(cli, tmp_path):
    done = cli.json("demo", tmp_path / "demo")
    assert done["simulated"] and not done["skipped"]
    assert done["build"]["propagation"]["graphs"] == 200
    models = done["validate"]["propagation"]["models"]
    assert models["gcnfn"]["auc"] > 0.7 > models["majority"]["accuracy"]
    assert (tmp_path / "demo" / "exports" / "propagation" / "data.pt").is_file()
    again = cli.json("-C", tmp_path / "demo", "run")
    assert not any(again[step]["propagation"]["changed"] for step in ("build", "validate"))
    assert cli("-C", tmp_path / "demo", "run").stdout.count("Up to date") == 2
    assert "200 claims" in cli("-C", tmp_path / "demo", "status").stdout


def test_the_demo_keeps_out_of_a_real_workspace(cli, tmp_path):
    cli("init", tmp_path)
    assert "must not mix" in cli.fails("demo", tmp_path)


def test_run_names_the_credential_before_it_does_anything(cli, tmp_path, monkeypatch):
    monkeypatch.delenv("BLUESKY_HANDLE", raising=False)
    monkeypatch.delenv("BLUESKY_APP_PASSWORD", raising=False)
    assert "BLUESKY_APP_PASSWORD" in cli("init", tmp_path / "new").stdout
    assert "BLUESKY_" in cli.fails("-C", tmp_path / "new", "run")
    assert cli.json("-C", tmp_path / "new", "status")["collection"] == {}
    assert "exists already" in cli.fails("init", tmp_path / "new")


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("max_age_days", "max_age_dyas", "Did you mean 'max_age_days'"),
        ("[claims]", "[cliams]", "Did you mean 'claims'"),
        ("[platforms.bluesky]", "[platforms.bluesy]", "Did you mean 'bluesky'"),
        ("[graphs.propagation]", "[graphs.propagation]\nhour = 3", "Did you mean 'hours'"),
        ('format = "pyg"', 'format = "pygg"', "Did you mean 'pyg'"),
        ("[exports.propagation]", "[exports.propogation]", "Did you mean 'propagation'"),
        ("balance = true", "balance = yes", "not valid TOML"),
        ("balance_days = 30", 'balance_days = "a month"', "balance_days"),
    ],
)
def test_a_mistake_in_the_recipe_gets_one_message_and_changes_nothing(
    cli, tmp_path, monkeypatch, right, wrong, message
):
    monkeypatch.delenv("BLUESKY_APP_PASSWORD", raising=False)
    cli("init", tmp_path)
    recipe = tmp_path / "rumorgraph.toml"
    recipe.write_text(recipe.read_text().replace(right, wrong))
    before = state(tmp_path)
    error = cli.fails("-C", tmp_path, "run")
    assert message in error and len(error.splitlines()) == 1
    assert state(tmp_path) == before


@pytest.mark.parametrize("arguments", ["status", "run", "build propagation", "sql SELECT", "label"])
def test_a_folder_that_is_no_workspace_stays_empty(cli, tmp_path, arguments):
    assert "is not a workspace" in cli.fails("-C", tmp_path, *arguments.split())
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "query",
    [
        "COPY (SELECT 1) TO '{0}/out.csv'",
        "SELECT 1; DROP VIEW posts",
        "FROM read_text('{0}/secret')",
    ],
)
def test_sql_neither_writes_nor_reads_other_files(cli, workspace, tmp_path, query):
    (tmp_path / "secret").write_text("hidden words")
    assert "hidden words" not in cli.fails("-C", workspace.path, "sql", query.format(tmp_path))
    assert not (tmp_path / "out.csv").exists()


def test_sql_prints_every_type_as_json(cli, workspace):
    query = """SELECT sum(n) AS n, 'nan'::DOUBLE AS x, TIMESTAMPTZ '2026-01-02 03:04:05+01' AS t,
        ['a'] AS l, 1 AS twice, 2 AS twice FROM range(3) AS r(n)"""
    assert cli.json("-C", workspace.path, "sql", query) == [
        {"n": 3, "x": None, "t": "2026-01-02T02:04:05+00:00", "l": ["a"], "twice": 1, "twice_1": 2}
    ]
