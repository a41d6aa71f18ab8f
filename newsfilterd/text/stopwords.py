"""Function words by language, and the language that they give away.

The lists are short on purpose: longer ones drop words such as "interest", "world" or "shell", and
document frequencies take care of what is merely common. Single letters are never terms.
"""

from collections.abc import Iterable

_LISTS = {
    "en": """about above after again against all also am an and any are aren as at be because been
        before being below between both but by can cannot could couldn did didn do does doesn doing
        don down during each else even ever few for from further had hadn has hasn have haven having
        he her here hers herself him himself his how however if in into is isn it its itself just
        ll may me might more most much must my myself no nor not now of off on once only onto or
        other our ours ourselves out over own re same shall she should shouldn so some such than
        that the their theirs them themselves then there these they this those though through thus
        to too under until up upon ve very via was wasn we were weren what when where whether which
        while who whom whose why will with within without would wouldn yet you your yours yourself
        """,
    "de": """aber alle alles als also am an auch auf aus bei beim bin bis da damit dann das dass dem
        den denn der des die dies diese diesem diesen dieser dieses doch du durch ein eine einem
        einen einer eines er es für gegen haben hat hatte hier ich ihm ihn ihr ihre ihren ihrer im
        in ins ist ja jetzt kann kein keine können man mehr mich mir mit muss nach nicht noch nun
        nur ob oder ohne schon sehr sein seine seinem seinen seiner seit sich sie sind so soll
        sowie um und uns unter vom von vor war waren warum was weil wenn wer werden wie wieder will
        wir wird wo wurde wurden zu zum zur zwischen über""",
    "fr": """ai après au aussi aux avait avant avec avoir car ce cela ces cet cette chez comme
        comment contre dans de depuis des donc dont du elle elles en encore entre est et eux fait
        il ils je la le les leur leurs lors lui ma mais me mes moi mon même ne ni nos notre nous on
        ont ou où par pas peut plus pour pourquoi qu quand que quel quelle qui sa sans se selon
        sera ses si son sont sous sur te tous tout toute toutes très tu un une vers vos votre vous
        ça étaient était été être""",
    "es": """al ante como con contra cuando cómo de del desde donde el ella ellos en entre era es
        esa ese eso esta estas este esto estos está están fue ha han hasta hay la las le les lo los
        me mi muy más ni no nos para pero por porque que qué se ser si sin sobre son su sus también
        todo todos tras un una uno unos ya""",
    "it": """ad agli ai al alla alle anche che chi ci come con cui da dai dal dalla degli dei del
        dell della delle dello di dopo ed era essere fra gli ha hanno il in la le lo loro ma mi ne
        nei nel nell nella nelle non per perché più quando questa questo se si sono su sua sul sulla
        suo tra un una uno""",
    "pt": """ao aos após as até com como da das de do dos ela ele eles em entre era essa esse esta
        este está eu foi há isso já mais mas muito na nas no nos não os ou para pela pelo por quando
        que se sem ser seu sobre sua são também tem um uma""",
    "nl": """aan al als bij dan dat de deze die dit door een en er geen had hebben heeft het hij hoe
        hun ik in is je kan maar meer met na naar niet nog nu of om onder ook op over te tegen tot
        uit van voor was wat we wel werd wij worden wordt zal ze zich zij zijn zo""",
    "sv": """att av de den det du där efter eller en ett från för han har hon hur inte jag kan man
        med men mot nu när och om på ska som så till under upp ut vad var vi vid än är över""",
    "pl": """aby ale bo by być był była co czy dla do go ich jak jako jednak jego jej jest już która
        które który ma może na nie od oraz po pod przez przy się są ta tak także te tego ten to
        tylko tym we za ze że""",
    "ru": """без бы был была были было быть во вот все вы где да для до его ее если есть еще же за
        из или их как когда которые который ли мы на не нет но об он она они от по под после при со
        так также то только уже чем что чтобы это этого этом этот""",
}

STOP_WORDS = {language: frozenset(words.split()) for language, words in _LISTS.items()}

EVERYWHERE = frozenset({"http", "https", "www", "com", "html"})

_ENCODED = {name: frozenset(map(str.encode, words)) for name, words in STOP_WORDS.items()}
_ANY = frozenset[bytes]().union(*_ENCODED.values())


def language_of(words: Iterable[bytes], stated: str) -> str:
    """Return the language whose list fits best: many feeds state none, or their software's."""
    found = _ANY.intersection(words)
    stated = stated[:2].lower()
    if stated not in _ENCODED:
        stated = "en"
    if found <= _ENCODED[stated]:
        return stated
    # One stray word, as in "Los Angeles", is not enough to overrule the stated language.
    return max(_ENCODED, key=lambda name: len(found & _ENCODED[name]) + 1.5 * (name == stated))
