"""The collectors' requests and the sandbox's replies, against the OpenAPI descriptions."""

import json
import re
from datetime import UTC, datetime
from functools import cache

import pytest
from jsonschema import Draft202012Validator, ValidationError

from rumorgraph.collectors.base import Task
from rumorgraph.sandbox import World
from tests.platforms.helpers import close_some, name_as_stories, run_tasks

pytestmark = pytest.mark.real

EVERYTHING = {"follows": True, "timelines": True, "max_follow_users": 3}


class Spec:
    def __init__(self, path):
        self.document = json.loads(path.read_bytes())
        self.root = Draft202012Validator(self.document)
        self.seen = set()

    def resolved(self, part):
        while "$ref" in part:
            *_, section, name = part["$ref"].split("/")
            part = self.document["components"][section][name]
        return part

    @cache  # noqa: B019
    def template(self, path):
        paths = self.document["paths"]
        matching = (each for each in paths if re.fullmatch(re.sub(r"{\w+}", r"\\d+", each), path))
        return path if path in paths else next(matching)

    def validate(self, value, schema):
        self.root.evolve(schema=schema).validate(value)
        self.assert_declared(value, schema)

    def assert_declared(self, value, schema):
        """The schemas allow any further key, so they alone would pass the other version's names."""
        schema = self.resolved(schema)
        if isinstance(value, list) and "items" in schema:
            for item in value:
                self.assert_declared(item, schema["items"])
        elif isinstance(value, dict) and "properties" in schema and "discriminator" not in schema:
            for key, item in value.items():
                if key not in schema["properties"]:
                    raise ValidationError(f"{key} is not declared")
                self.assert_declared(item, schema["properties"][key])

    def check(self, entry):
        self.seen.add(template := self.template(entry.path))
        operation = self.document["paths"][template][entry.method.lower()]
        parameters = {p["name"]: p for p in map(self.resolved, operation.get("parameters", ()))}
        for name, parameter in parameters.items():
            assert (
                name in entry.query or parameter["in"] != "query" or not parameter.get("required")
            )
        for name, (text,) in entry.query.items():
            if name not in parameters:
                raise ValidationError(f"{name} is not a parameter of {template}")
            schema = self.resolved(parameters[name]["schema"])
            read = {"array": lambda text: text.split(","), "string": str}.get(schema["type"])
            self.validate((read or json.loads)(text), schema)
        if entry.body:
            content = operation["requestBody"]["content"]
            self.validate(json.loads(entry.body), content["application/json"]["schema"])
        responses = operation["responses"]
        content = self.resolved(responses.get(str(entry.status)) or responses["default"])["content"]
        self.validate(entry.reply.body, content["application/json"]["schema"])


@pytest.mark.parametrize(
    ("version", "other", "word"), [("2.166", "2.167", "tweet"), ("2.167", "2.166", "post")]
)
def test_x_traffic_follows_each_version(serve, data, version, other, word):
    world = World(stories=3, posts=200, platforms=("x",), days=1, now=datetime.now(UTC))
    settings = EVERYTHING | {"vocabulary": f"{word}s", "max_shares_per_story": 10}
    box, workspace = serve(world, {"platforms": {"x": settings}}, keep_replies=True)
    box.services["x"].word = word
    ids = world.tables()["posts"]["post_id"].to_pylist()
    users = world.tables()["users"]["user_id"].to_pylist()
    workspace.collect()
    name_as_stories(workspace, [*close_some(world), "x:12"])
    tasks = [Task(kind, post) for post in ids for kind in ("post", "check")]
    run_tasks(workspace, "x", tasks + [Task("profile", user) for user in users])
    recent = {"platforms": {"x": settings | {"archive": False}}}
    workspace.recipe_path.write_text(box.recipe(recent))
    link = {"url": world.story_urls[0], "canonical": world.story_urls[0]}
    run_tasks(workspace, "x", [Task(kind, "story", link) for kind in ("count", "shares")])

    spec, wrong = (Spec(data("specs/specs") / f"x/openapi-{v}.json") for v in (version, other))
    calls = [entry for entry in box.log if entry.path.startswith("/2/")]
    for entry in calls:
        spec.check(entry)
    assert len(spec.seen) == 13
    assert sum("errors" in entry.reply.body for entry in calls) > 1
    with pytest.raises(ValidationError):
        wrong.check(next(entry for entry in calls if entry.path.endswith("/search/all")))


def test_mastodon_traffic_follows_its_description(serve, data):
    world = World(stories=3, posts=150, platforms=("mastodon",))
    box, workspace = serve(world, {"platforms": {"mastodon": EVERYTHING}}, keep_replies=True)
    workspace.collect()
    posts = [row for row in world.tables()["posts"].to_pylist() if row["kind"] != "repost"]
    run_tasks(workspace, "mastodon", [Task("post", row["post_id"]) for row in posts])
    spec = Spec(data("specs/specs") / "mastodon/openapi.json")
    # Its two forms of a quote overlap, so no quote could be exactly one of them.
    quote = spec.document["components"]["schemas"]["Status"]["properties"]["quote"]
    quote["anyOf"] = quote.pop("oneOf")
    for entry in box.log:
        if entry.service == "mastodon":
            spec.check(entry)
    assert len(spec.seen) == 9
