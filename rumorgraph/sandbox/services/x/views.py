"""Posts and users, with only the fields that a request asks for."""

from rumorgraph.sandbox.server import Request
from rumorgraph.sandbox.services.base import iso
from rumorgraph.sandbox.services.network import Account, Network, Post
from rumorgraph.sandbox.services.x.problems import Json
from rumorgraph.sandbox.world.cascades import QUOTE, REPLY, REPOST
from rumorgraph.sandbox.world.tables import BIO

_REFERENCES = {REPOST: "retweeted", QUOTE: "quoted", REPLY: "replied_to"}


class Views:
    """`word` is what replies call a post: "tweet" as in version 2.166, or "post" as in 2.167."""

    def __init__(self, network: Network, request: Request, word: str) -> None:
        self.network = network
        self.word = word

        def asked(*names: str) -> set[str]:
            listed = ",".join(map(request.get, names)).replace("referenced_tweets.id", "referenced")
            return {name.replace("referenced_tweets", "referenced") for name in listed.split(",")}

        self.expansions = {name.removesuffix("_posts") for name in asked("expansions")}
        self.post_fields = asked("tweet.fields", "post.fields") | self.expansions
        self.user_fields = asked("user.fields")

    def posts(self, posts: list[Post]) -> Json:
        includes = {}
        if "author_id" in self.expansions:
            includes["users"] = list(map(self.user, dict.fromkeys(post.author for post in posts)))
        if "referenced" in self.expansions:
            parents = self.network.shown(dict.fromkeys(post.parent for post in posts))
            includes[f"{self.word}s"] = list(map(self.post, parents))
        return filled(data=list(map(self.post, posts)), includes=filled(**includes))

    def post(self, post: Post) -> Json:
        shown = post.parent if post.parent and post.kind == REPOST else post
        text = shown.text if shown is post else f"RT @{shown.author.handle}: {shown.text}"
        fields: Json = {
            "created_at": iso(post.time),
            "author_id": post.author.key,
            "conversation_id": post.root.key,
            "lang": "en",
            "public_metrics": {
                f"re{self.word}_count": self.network.count(shown, REPOST),
                "reply_count": self.network.count(post, REPLY),
                "quote_count": self.network.count(post, QUOTE),
                **dict.fromkeys(("like_count", "bookmark_count", "impression_count"), 0),
            },
        }
        if shown.url:
            short = f"https://t.example/{shown.number}"
            span = {"start": len(text) + 1, "end": len(text) + 1 + len(short)}
            fields["entities"] = {"urls": [{**span, "url": short, "expanded_url": shown.url}]}
            text += f" {short}"
        view: Json = {"id": post.key, "text": text, f"edit_history_{self.word}_ids": [post.key]}
        if post.parent and "referenced" in self.post_fields:
            reference = {"type": _REFERENCES[post.kind], "id": post.parent.key}
            view[f"referenced_{self.word}s"] = [reference]
        return view | {name: fields[name] for name in fields if name in self.post_fields}

    def user(self, account: Account) -> Json:
        picture = account.handle if account.has_avatar else "default_profile_images/default"
        fields = {
            "created_at": iso(account.created),
            "description": BIO,
            "verified": False,
            "protected": self.network.state(account) == "protected",
            "profile_image_url": f"https://images.example/{picture}.png",
            "public_metrics": {
                "followers_count": len(account.followers),
                "following_count": len(account.follows),
                f"{self.word}_count": account.post_count,
                "listed_count": 0,
            },
        }
        view = {"id": account.key, "name": account.name, "username": account.handle}
        return view | {name: fields[name] for name in fields if name in self.user_fields}


def filled(**parts: object) -> Json:
    """X leaves out what is empty."""
    return {name: part for name, part in parts.items() if part}
