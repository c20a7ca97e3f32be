"""Names and values that mean the same in every project."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ID_PREFIXES = {"person": "per", "group": "grp"}
"""How the ids of these entity types start. Those of other types start with the type's name."""

BUILT_IN_IDENTIFIER_TYPES = _words("""
    anonymous_id cookie_id device_id domain email group_id phone salesforce_id session_id user_id
""")

PLACEHOLDERS = _words("null none nil nan n/a #n/a undefined unknown anonymous guest true false -1") | {
    "[object object]"
}

FILLER_EMAILS = _words("""
    a@a.com email@email.com email@example.com n/a@n/a.com na@na.com no@email.com no@no.com noemail@email.com
    noemail@gmail.com noemail@noemail.com nomail@nomail.com none@email.com none@none.com null@null.com
    test@example.com test@gmail.com test@test.com unknown@unknown.com x@x.com
""")

FILLER_PHONES = _words("0123456789 123456789 1234567890 +11234567890 11234567890 9876543210")

FREE_MAIL_DOMAINS = _words("""
    126.com 163.com aol.com att.net bellsouth.net bigpond.com btinternet.com charter.net comcast.net cox.net
    daum.net duck.com earthlink.net fastmail.com fastmail.fm free.fr freenet.de gmail.com gmx.at gmx.ch gmx.com
    gmx.de gmx.net googlemail.com hanmail.net hey.com hotmail.ca hotmail.co.uk hotmail.com hotmail.de hotmail.es
    hotmail.fr hotmail.it icloud.com laposte.net libero.it live.ca live.co.uk live.com live.de live.fr live.nl
    mac.com mail.com mail.ru me.com msn.com naver.com orange.fr outlook.com outlook.de outlook.es outlook.fr
    pm.me privaterelay.appleid.com proton.me protonmail.ch protonmail.com qq.com rediffmail.com rocketmail.com
    rogers.com sbcglobal.net seznam.cz sfr.fr shaw.ca sina.com sky.com t-online.de tuta.io tutanota.com
    uol.com.br verizon.net wanadoo.fr web.de wp.pl yahoo.ca yahoo.co.in yahoo.co.jp yahoo.co.uk yahoo.com
    yahoo.com.au yahoo.com.br yahoo.de yahoo.es yahoo.fr yahoo.it yandex.com yandex.ru ymail.com zoho.com
""")

SOCIAL_DOMAINS = _words("""
    bsky.app facebook.com fb.com instagram.com linkedin.com linktr.ee m.facebook.com pinterest.com reddit.com
    snapchat.com t.me threads.net tiktok.com twitter.com wa.me x.com youtu.be youtube.com
""")

ROLE_MAILBOXES = _words("""
    abuse accounting accounts admin administrator billing bookings careers contact customerservice devnull
    do-not-reply do_not_reply donotreply enquiries feedback finance hello help helpdesk hostmaster hr info
    inquiries invoices jobs legal mailer-daemon marketing newsletter no-reply no_reply noreply notifications
    office orders postmaster press privacy reception root sales security service support team webmaster
""")
