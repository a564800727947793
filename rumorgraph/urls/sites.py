"""Hosts with a known job."""


def _hosts(names: str) -> frozenset[str]:
    return frozenset(names.split())


SHORTENERS = _hosts("""
    t.co bit.ly bitly.com j.mp tinyurl.com goo.gl ow.ly buff.ly dlvr.it ift.tt is.gd v.gd cutt.ly
    rb.gy rebrand.ly shorturl.at tiny.cc t.ly trib.al lnkd.in fb.me fb.watch wp.me amzn.to flip.it
    vm.tiktok.com vt.tiktok.com go.bsky.app apple.news share.google search.app feedproxy.google.com
    nyti.ms wapo.st reut.rs cnn.it bbc.in politi.co hill.cm n.pr abcn.ws nbcnews.to cbsn.ws fxn.ws
    apne.ws bloom.bg on.wsj.com huff.to usat.ly lat.ms dailym.ai gu.com u.afp.com pic.twitter.com
    pic.x.com
""")

ARCHIVES = _hosts("""
    archive.today perma.cc ghostarchive.org webcitation.org megalodon.jp mvau.lt web.archive.org
    freezepage.com
""")

# Sites that publish fact-checks and little else. A newsroom's fact-checks are known by their path.
FACT_CHECKERS = _hosts("""
    politifact.com snopes.com factcheck.org leadstories.com checkyourfact.com truthorfiction.com
    fullfact.org africacheck.org pesacheck.org dubawa.org ghanafact.com healthfeedback.org
    climatefeedback.org sciencefeedback.co science.feedback.org logicallyfacts.com polygraph.info
    hoax-slayer.com hoax-slayer.net metabunk.org gossipcop.com misbar.com fatabyyano.net
    factual.afp.com factuel.afp.com checamos.afp.com faktencheck.afp.com sprawdzam.afp.com
    periksafakta.afp.com fakty.afp.com cinjenice.afp.com boomlive.in altnews.in factly.in
    newschecker.in vishvasnews.com factcrescendo.com newsmeter.in dfrac.org youturn.in
    maldita.es newtral.es verifica.efe.com verificat.cat chequeado.com colombiacheck.com
    verificado.com.mx boliviaverifica.bo ecuadorchequea.com fastcheck.cl cazadoresdefakenews.info
    aosfatos.org lupa.uol.com.br lupa.news boatos.org e-farsas.com projetocomprova.com.br
    poligrafo.sapo.pt correctiv.org mimikama.org mimikama.at dpa-factchecking.com hoaxbuster.com
    pagellapolitica.it facta.news bufale.net butac.it ellinikahoaxes.gr teyit.org dogrulukpayi.com
    malumatfurus.org demagog.org.pl demagog.cz demagog.sk fakenews.pl stopfake.org euvsdisinfo.eu
    faktograf.hr raskrinkavanje.ba istinomer.rs faktisk.no tjekdet.dk kallkritikbyran.se
    nieuwscheckers.nl mythdetector.com mythdetector.ge factnameh.com turnbackhoax.id cekfakta.com
    tfc-taiwan.org.tw mygopen.com tsek.ph zimfact.org rumorscanner.com
""")
