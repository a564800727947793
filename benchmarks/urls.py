"""`canonical_url` beside `ural.normalize_url`, on distinct real URLs."""

import time
from collections.abc import Callable

from ural import normalize_url

from benchmarks.data import real_urls
from rumorgraph.urls import canonical_url
from rumorgraph.urls.hosts import describe

ROUNDS = 7
FLOOR = 3


def rate(function: Callable[[str], object], urls: list[str]) -> float:
    describe.cache_clear()  # no round gains from the hosts that an earlier one saw
    start = time.process_time()
    for url in urls:
        function(url)
    return len(urls) / (time.process_time() - start)


def main() -> None:
    urls = real_urls()
    rounds = [(rate(canonical_url, urls), rate(normalize_url, urls)) for _ in range(ROUNDS)]
    ours, theirs = map(max, zip(*rounds, strict=True))
    print(f"{len(urls):,} distinct URLs, best of {ROUNDS} rounds")
    print(f"canonical_url       {ours:9,.0f} a second")
    print(f"ural.normalize_url  {theirs:9,.0f} a second")
    print(f"ratio               {ours / theirs:9.1f}x")
    if ours < FLOOR * theirs:
        raise SystemExit(f"The ratio is below its floor of {FLOOR}.")


if __name__ == "__main__":
    main()
