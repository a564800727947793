import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rumorgraph.urls import canonical_url, link_kind, post_id, site, story_id, unwrap

STORY = "https://example.com/2020/moon-hoax"


@pytest.mark.parametrize(
    "url",
    [
        "http://www.example.com/2020/moon-hoax/",
        " HTTPS://User:pw@EXAMPLE.com.:443/2020/x/../moon-hoax#comments ",
        "example.com/2020/moon%2Dhoax",
        "//m.example.com/2020/moon-hoax?utm_source=a&amp;fbclid=b&UTM_Medium=c",
        "https://amp.example.com/2020/moon-hoax/amp/",
        "https://example.com/amp/2020/moon-hoax?amp=1",
        "https://example.com/2020/moon-hoax.amp?outputType=amp",
        "https://www.google.co.uk/amp/s/www.example.com/2020/moon-hoax/amp",
        "https://www-example-com.cdn.ampproject.org/v/s/www.example.com/2020/moon-hoax?amp_js_v=1",
        "https://web.archive.org/web/20200101000000id_/https:/www.example.com/2020/moon-hoax",
        "https://web.archive.org/web/2020/http://example.com:80/2020/moon-hoax",
        "https://web.archive.org/web/2020/https%3A%2F%2Fexample.com%2F2020%2Fmoon-hoax",
        "https://archive.ph/2020.01.01-120000/https://example.com/2020/moon-hoax",
        "https://l.facebook.com/l.php?u=https%3A%2F%2Fexample.com%2F2020%2Fmoon-hoax&h=AT0",
        "https://www.google.com/url?sa=t&url=https://archive.is/newest/example.com/2020/moon-hoax",
        "https://www-example-com.translate.goog/2020/moon-hoax?_x_tr_sl=de",
        "https://webcache.googleusercontent.com/search?q=cache:example.com/2020/moon-hoax+&cd=1",
    ],
)
def test_spellings_of_one_page(url):
    assert canonical_url(url) == STORY
    assert story_id(url) == story_id(STORY)


@pytest.mark.parametrize(
    ("post", "urls"),
    [
        (
            "x:12",
            "twitter.com/jack/status/12?s=20 mobile.twitter.com/other/statuses/12/photo/1 "
            "x.com/i/web/status/12 twitter.com/#!/jack/status/12 "
            "twitter.com/#%21/jack/status/12 fxtwitter.com/a/status/12",
        ),
        (
            "youtube:dQw4w9WgXcQ",
            "youtu.be/dQw4w9WgXcQ?t=3 m.youtube.com/watch?feature=x&v=dQw4w9WgXcQ "
            "youtube-nocookie.com/embed/dQw4w9WgXcQ youtube.com/shorts/dQw4w9WgXcQ",
        ),
        (
            "facebook:77",
            "facebook.com/page/posts/77 m.facebook.com/story.php?id=5&story_fbid=77 "
            "es-la.facebook.com/groups/g/permalink/77/",
        ),
        ("facebook:78", "facebook.com/p/photos/a.1.2/78/?type=3 facebook.com/photo/?fbid=78"),
        ("instagram:Ab_c", "instagram.com/reel/Ab_c/?igsh=1 instagram.com/someone/p/Ab_c"),
        ("reddit:t3_abc", "old.reddit.com/r/news/comments/abc/a_title/ redd.it/abc"),
        ("reddit:t1_def", "reddit.com/r/news/comments/abc/a_title/def/"),
        ("telegram:chan/5", "t.me/s/Chan/5 telegram.me/chan/5?single"),
        ("tiktok:71", "tiktok.com/@a.b/video/71?lang=en m.tiktok.com/v/71.html"),
        ("bluesky:at://did:plc:a/app.bsky.feed.post/3k", "bsky.app/profile/did:plc:a/post/3k"),
        (
            "mastodon:https://mas.to/users/a/statuses/109876543210987654",
            "mas.to/@a/109876543210987654 mas.to/users/a/statuses/109876543210987654",
        ),
    ],
)
def test_spellings_of_one_post(post, urls):
    assert {story_id(url) for url in urls.split()} == {post}
    (canonical,) = {canonical_url(url) for url in urls.split()}
    assert post_id(canonical) == post


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("a.com/?id=1", "a.com/?id=2"),
        ("a.com/?s=1", "a.com/?s=2"),
        ("a.com/x?ref=main", "a.com/x?ref=dev"),
        ("a.com/x?a=1&a=2", "a.com/x?a=2&a=1"),
        ("a.com/x?q=a%26b", "a.com/x?q=a&b"),
        ("a.com/a%2Fb", "a.com/a/b"),
        ("a.com/#/one", "a.com/#/two"),
        ("a.com/#%21one", "a.com/#%21two"),
        ("bit.ly/Ab", "bit.ly/ab"),
        ("a.com:8080/x", "a.com/x"),
        ("amp.dev/x", "m.dev/x"),
        ("m.blogspot.com/x", "blogspot.com/x"),
        ("a.com/tag/amp", "a.com/tag"),
        ("a.com/amp", "a.com"),
        ("x.com/amp", "x.com"),
        ("notx.com/a/status/1", "x.com/a/status/1"),
        ("a.com/go?url=https://b.com/", "b.com"),
        ("google.com/search?q=https://b.com/", "b.com"),
        ("facebook.com/a/posts/1?comment_id=2", "facebook.com/a/posts/1"),
        ("youtube.com/embed/videoseries?list=a", "youtube.com/embed/videoseries?list=b"),
    ],
)
def test_different_pages_stay_apart(one, other):
    assert canonical_url(one) != canonical_url(other)
    assert story_id(one) != story_id(other)


PIECES = (
    "/ / ? & = # #! %21 . .. %2e %2F %41 % %25 amp .amp &amp; ; ;jsessionid=1 utm_a status 12 %31 "
    "' ^ é \ud800 \\ :80 :443 @ web/2020/ https:// a.com x.com url q u l.php watch v comments A"
)
HOSTS = "a.com www.m.a.com x.com web.archive.org google.com l.facebook.com reddit.com [::1] é.com"


@settings(max_examples=1500, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(HOSTS.split()), st.lists(st.sampled_from([*PIECES.split(), " "])))
def test_canonical_url_is_idempotent(host, pieces):
    url = f"http://{host}{''.join(pieces)}"
    once = canonical_url(url)
    assert canonical_url(once) == once
    assert story_id(once) == story_id(url)


@pytest.mark.parametrize("text", ["", "Metadata", "mailto:a@b.com", "ftp://a.com/x", "http://"])
def test_what_is_no_web_address_is_left_alone(text):
    assert canonical_url(text) == text
    assert (site(text), link_kind(text)) == (None, "invalid")


def test_unwrap_keeps_the_inner_spelling():
    assert unwrap("https://web.archive.org/web/2020/http://www.a.com/x/?b=1") == (
        "http://www.a.com/x/?b=1"
    )


def test_site():
    assert site("https://web.archive.org/web/2020/http://news.bbc.co.uk/1") == "bbc.co.uk"
    assert site("https://me.blogspot.com/x") == "me.blogspot.com"
    assert site("http://127.0.0.1:81/x") == "127.0.0.1:81"


@pytest.mark.parametrize(
    ("kind", "urls"),
    [
        ("page", "a.com/?p=12 a.com/2020/story a.com/#/story/1 medium.com/@a/a-story-12ab"),
        ("post", "x.com/a/status/1 youtu.be/dQw4w9WgXcQ"),
        ("home", "a.com a.com/en/index.html a.com/?utm_source=x x.com"),
        ("profile", "x.com/jack facebook.com/profile.php?id=1 youtube.com/@a a.com/author/b"),
        ("listing", "x.com/search?q=a a.com/tag/moon a.com/?s=moon"),
        ("tool", "twitter.com/intent/tweet?url=a facebook.com/sharer/sharer.php?u=a"),
        ("short", "bit.ly/a fb.watch/a facebook.com/share/p/a"),
        ("snapshot", "archive.is/AbCdE perma.cc/AB12-CD34"),
        ("media", "a.com/x.JPG a.com/report.pdf"),
        ("factcheck", "snopes.com/a reuters.com/fact-check/a factcheck.afp.com/a"),
    ],
)
def test_link_kind(kind, urls):
    assert {url: link_kind(url) for url in urls.split()} == dict.fromkeys(urls.split(), kind)


def test_a_site_under_a_suffix_in_another_script():
    assert site("https://a.b.公司.cn/1") == "b.xn--55qx5d.cn"


def test_the_spaces_around_an_address_do_not_count_towards_its_limit():
    assert canonical_url("http://www.a.example/b" + " " * 9000) == "https://a.example/b"
