"""The graph kind `friendship`: users, and the ties between them."""

from typing import Annotated, Literal

from pydantic import Field

from rumorgraph.builders.features.options import DEFAULT_GROUPS, Group, Listed
from rumorgraph.builders.relational import communities
from rumorgraph.builders.relational.builder import Relational, RelationalOptions
from rumorgraph.builders.relational.relations import TIES, Tie
from rumorgraph.graphs import Shard, Spec
from rumorgraph.store import Database

Name = Literal["follows", "replied", "reposted", "mentioned", "co_shared"]


class FriendshipOptions(RelationalOptions):
    per: Literal["workspace", "story"] = "workspace"
    """One graph of all users and the stories that they shared, or one of each story's users."""
    relations: Annotated[tuple[Name, ...], Listed] = Field(
        ("follows", "replied", "reposted", "mentioned", "co_shared"), min_length=1
    )
    """The relations between users to include."""

    @property
    def whole(self) -> bool:
        return self.per == "workspace"

    def default_groups(self) -> tuple[Group, ...]:
        return DEFAULT_GROUPS if self.whole else (*DEFAULT_GROUPS, "credibility")

    def ties(self) -> list[Tie]:
        keys = [f"user-{name}-user" for name in dict.fromkeys(self.relations)]
        return [TIES[key] for key in keys + ["user-shared-story"] * self.whole]


class Friendship(Relational[FriendshipOptions]):
    Options = FriendshipOptions

    def spec(self, db: Database) -> Spec:
        spec = super().spec(db)
        if not self._clusters():
            return spec
        *others, users = spec.nodes
        users = users.model_copy(update={"features": users.features + communities.OF_USERS})
        return spec.model_copy(
            update={"nodes": (*others, users), "features": communities.OF_GRAPHS}
        )

    def shard(self, db: Database, spec: Spec) -> Shard:
        shard = super().shard(db, spec)
        if not self._clusters():
            return shard
        return communities.with_communities(shard, spec, self.options.co_sharers)

    def _clusters(self) -> bool:
        return "network" in self.options.groups and not self.options.timed
