"""The PLC directory, and the PDS that holds the simulated accounts' records."""

from rumorgraph.sandbox.server import Reply, Request
from rumorgraph.sandbox.services.base import offset
from rumorgraph.sandbox.services.bluesky import views
from rumorgraph.sandbox.services.bluesky.xrpc import Json, Xrpc, listing, refuse, required
from rumorgraph.sandbox.services.network import Network, Post


def did_document(did: str, handle: str, pds: str) -> Json:
    return {
        "@context": ["https://www.w3.org/ns/did/v1"],
        "id": did,
        "alsoKnownAs": [f"at://{handle}"],
        "service": [
            {"id": "#atproto_pds", "type": "AtprotoPersonalDataServer", "serviceEndpoint": pds}
        ],
    }


class Directory(Xrpc):
    def __init__(self, network: Network, pds: str) -> None:
        self.network = network
        self.pds = pds

    def __call__(self, request: Request) -> Reply:
        did = request.path.removeprefix("/")
        if not (account := self.network.accounts.get(did)):
            return Reply({"message": f"DID not registered: {did}"}, 404)
        return Reply(did_document(did, account.handle + views.DOMAIN, self.pds))


class Repos(Xrpc):
    def __init__(self, network: Network) -> None:
        self.network = network
        self.methods = {
            "com.atproto.repo.listRecords": self.list_records,
            "com.atproto.repo.getRecord": self.get_record,
        }

    def list_records(self, request: Request) -> Json:
        posts = self._records(request)
        posts.sort(key=lambda post: post.serial, reverse=request.get("reverse") != "true")
        found = listing(request, "records", posts, _entry)
        if found["records"]:  # the real one gives a cursor with its last records too
            found["cursor"] = f"c{(offset(request.get('cursor')) or 0) + len(found['records'])}"
        return found

    def get_record(self, request: Request) -> Json:
        for post in self._records(request):
            if post.serial == required(request, "rkey"):
                return _entry(post)
        raise refuse("Could not locate record", "RecordNotFound")

    def _records(self, request: Request) -> list[Post]:
        did, collection = required(request, "repo"), required(request, "collection")
        if not (found := self.network.open([self.network.accounts.get(did)])):
            raise refuse(f"Could not find repo: {did}")
        posts = filter(self.network.exists, found[0].posts)
        return [post for post in posts if views.collection(post) == collection]


def _entry(post: Post) -> Json:
    return views.reference(post) | {"value": views.record(post)}
