"""The one way out to the network."""

from rumorgraph.collectors.http.client import Http
from rumorgraph.collectors.http.failures import Refused, Retry, Wait, retrying
from rumorgraph.collectors.http.reply import Reply
from rumorgraph.collectors.http.secrets import credential, scrub, secret

__all__ = [
    "Http", "Refused", "Reply", "Retry", "Wait", "credential", "retrying", "scrub", "secret",
]  # fmt: skip
