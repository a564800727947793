"""Query parameters that say how a reader arrived, and never which page it is.

A name that some site uses for content (`id`, `s`, `source`, `ref`, `page`) is dropped only on
hosts or with values where it is known to track.
"""

import re

_NAMES = """
    fbclid gclid gclsrc dclid gbraid wbraid gad_source gad_campaignid msclkid yclid twclid ttclid
    igshid igsh mibextid srsltid li_fat_id mkt_tok mc_cid mc_eid _ga _gl _hsenc _hsmi hsctatracking
    ref_src ref_url refsrc fb_action_ids fb_action_types fb_source fb_ref fb_comment_id
    action_object_map action_type_map action_ref_map ncid ocid cmpid icid intcmp s_cid smid smtyp
    mbid xtor wt.mc_id wt.z_sma ito guccounter guce_referrer guce_referrer_sig soc_src soc_trk
    sr_share ab_channel _openstat vero_id vero_conv oly_anon_id oly_enc_id __twitter_impression
    phpsessid jsessionid amp_js_v amp_gsa amp_r amp_tf ampshare usqp aoh ved sxsrf
    fromrss spref ftag taid
"""
_EVERYWHERE = re.compile(
    r"(?:utm_|pk_(?:campaign|kwd|source|medium)|mtm_|hsa_|at_(?:medium|campaign|custom|link|ptr)"
    r"|ns_(?:campaign|mchannel|source|linkname|fee)|_x_tr_|__(?:cft|xts|tn)__|__cf_chl)"
    rf"|(?:{'|'.join(map(re.escape, _NAMES.split()))})(?:=|$)"
    r"|(?:_?amp|is_?amp|ampmode)(?:=(?:1|true)?)?$|(?:output|outputtype|format|service)=amp$"
    r"|(?:ref|source|src|via|from|share|cmp)="
    r"(?:twitter|facebook|fb|tw|rss|email|newsletter|whatsapp|telegram|share_btn_\w+)$",
    re.IGNORECASE,
).match

_ON_HOSTS = {
    "x.com": "s t lang src",
    "facebook.com": "ref fref hc_ref hc_location pnref _rdr _rdc sfnsn rdid locale",
    "instagram.com": "hl",
    "youtube.com": "feature si app",
    "tiktok.com": "lang is_from_webapp sender_device _r _t",
    "reddit.com": "share_id rdt",
    "nytimes.com": "_r hp partner emc ref action module pgtype region unlocked_article_code",
    "washingtonpost.com": "itid tid noredirect hpid wpisrc wpmk",
    "theguardian.com": "cmp",
    "wsj.com": "mod st reflink",
    "forbes.com": "sh",
    "businessinsider.com": "r ir op",
    "bloomberg.com": "sref srnd leadsource",
    "huffingtonpost.com": "ir",
    "perma.cc": "type",
    "medium.com": "source",
    "substack.com": "r s triedredirect",
    "blogspot.com": "m",
}
_LOCAL = {host: frozenset(names.split()) for host, names in _ON_HOSTS.items()}


def local_names(host: str) -> frozenset[str]:
    """The names that track on this host only."""
    return _LOCAL.get(host) or _LOCAL.get(host.partition(".")[2], frozenset())


def clean_query(query: str, local: frozenset[str]) -> str:
    """The parameters that can select a page, ordered by name. Repeats keep their order."""
    kept = [
        pair
        for pair in query.split("&")
        if pair and not _EVERYWHERE(pair) and not (local and _name(pair).lower() in local)
    ]
    return "&".join(sorted(kept, key=_name))


def _name(pair: str) -> str:
    return pair.partition("=")[0]
