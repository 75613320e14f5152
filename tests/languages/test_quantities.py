"""The shipped grammars for dates, times, money and percentages."""

import re
from functools import cache

import pytest
from invented import generated, names, recipe, relabelled

import onoma

LABELS = ("DATE", "TIME", "MONEY", "PERCENT")
CASES = {
    "de": """
Er kam am [DATE 3. Mai 2021] um [TIME 14:30 Uhr] und zahlte [MONEY 1.250,50 €].
Am [DATE Montag, den 03.05.2021] stieg der Kurs um [PERCENT 2,5 Prozent].
Vom [DATE 3. bis 5. Okt. 1999] gab es [PERCENT 20%] Rabatt, seit [DATE 2004] nichts.
Die Frist ist der [DATE 2021-05-03], im [DATE Juni] ist es zu spät.
Es kostet [MONEY 3 Mio. Euro], [MONEY zwanzig Schweizer Franken] oder [MONEY $ 40].
Es sind [MONEY 2 bis 3 Milliarden US-Dollar] und [MONEY 10 000 EUR] oder [MONEY 5,- €].
Wir öffnen von [TIME 9 bis 17.30 Uhr], ab [TIME 18:15] und um [TIME halb acht].
Caesar starb [DATE 44 v. Chr.] in Rom, und es fehlen [PERCENT drei Prozentpunkte].
Im [DATE 19. Jahrhundert] und in den [DATE 1920er Jahren] war am Montag frei.
Bitte bis [DATE 24.12.] antworten.
August Macke malte bis 2000 Meter Leinwand, siehe Abschnitt 3.5. und den Sieg mit 21:19.
Am 45.13.2021 kam Mark nicht.
""",
    "pl": """
Przyszedł [DATE 3 maja 2021 r.] o [TIME godz. 14.30] i zapłacił [MONEY 1 250,50 zł].
W [DATE poniedziałek, 03.05.2021] kurs wzrósł o [PERCENT 2,5 proc.] i o [PERCENT 20%].
W [DATE maju 1999 roku] dał [MONEY 3 mln euro], a w [DATE 2004 r.] nic.
Termin to [DATE 2021-05-03] albo [DATE 11 XI 1918], a w [DATE lutym] będzie za późno.
To [MONEY dwadzieścia pięć tysięcy złotych] albo [MONEY 5 zł 20 gr] lub [MONEY 7 dolarów].
Zaczynamy o [TIME 18:15], o [TIME ósmej rano] lub o [TIME wpół do trzeciej].
Od [DATE trzeciego maja] przybyło [PERCENT pięć punktów procentowych].
W [DATE XIX wieku] i w [DATE latach 90.] w sobotę było wolne.
Maja wygrała 21:19 w 2000 domach i ma 3.5 kilograma.
""",
    "en": """
She came on [DATE May 3, 2021] at [TIME 2:30 p.m.] and paid [MONEY $1,250.50].
On [DATE Monday, 3rd of May 2021] it rose [PERCENT 2.5 per cent], [PERCENT 20%] in [DATE 2004].
From [DATE 3 to 5 Oct. 1999] until [DATE 2021-05-03], [DATE 12/31/2021] or [DATE 31/12/21].
It costs [MONEY £3m], [MONEY twenty-five Swiss francs], [MONEY US$ 4 billion] or [MONEY 10 EUR].
He owes [MONEY two hundred and fifty dollars] and [MONEY 5 dollars and 20 cents].
We open [TIME 9am-5pm], from [TIME 18:15], at [TIME half past eight] and [TIME 10 AM EST].
Come at [TIME five o'clock] or [TIME noon] in [DATE June], or in [DATE March 2020].
Caesar died in [DATE 44 BC], and rates fell [PERCENT three percentage points].
In the [DATE 19th century] and the [DATE 1920s], Monday was free.
April may lose 5 pounds in 2000 years, and won 21:19 in May's garden on 45/13/2021.
""",
    "am": """
ስብሰባው [DATE መስከረም 2 ቀን 2016 ዓ.ም] [TIME ከጠዋቱ 3 ሰዓት ተኩል] ተጀመረ።
[DATE ጳጉሜ 6 ቀን 2015 ዓ/ም] [MONEY 2 ነጥብ 5 ሚሊዮን ብር] ተከፈለ።
[DATE የካቲት ፳፫ ቀን ፲፰፻፹፰ ዓ.ም] ዋጋው [PERCENT በ12 በመቶ] ጨመረ።
[DATE እ.ኤ.አ. ጁን 31 2020] [MONEY የሶስት መቶ ሺህ የአሜሪካ ዶላር] እርዳታ ሰጠ።
[DATE በታህሳስ ወር] እና [DATE በ1994 ዓ.ም] ምርቱ [PERCENT 40%] ደረሰ።
ደብዳቤው [DATE 05/13/2015] [TIME ከምሽቱ 2:30] ደረሰ።
ጥቅሉ [DATE ሐምሌ 19/2011] [TIME በ10 ሰዓት] ላይ [MONEY ከአስራ አምስት ብር] በላይ ነበር።
ዋጋው [MONEY 7ሺ440 ብር] ወይም [MONEY ብር 8 ነጥብ 55] ነው።
[DATE ጳጉሜ] 9 ሰዎች 3 ሰዓት ተጓዙ።
""",
}


@cache
def model(language):
    plain = onoma.train(generated(20), recipe=recipe(), language=language)
    return plain, plain.with_rules(grammars=["dates", "times", "money", "percentages"])


@pytest.mark.parametrize(
    ("language", "line"),
    [(code, line) for code, lines in CASES.items() for line in lines.strip().splitlines()],
)
def test_matches(language, line):
    marked = r"\[([A-Z]+) (.*?)\]"
    plain, amended = (m(re.sub(marked, r"\2", line)).entities for m in model(language))
    assert [(e.label, e.text) for e in amended if e.label in LABELS] == re.findall(marked, line)
    assert not any(entity.label in LABELS for entity in plain)


def test_the_label_is_the_models_own_or_the_one_given():
    polish = onoma.train(relabelled(generated(20), LOC="date"), recipe=recipe(), language="pl")
    found = polish.with_rules(grammars=["dates", "kwota=money"])("3 maja: 5 zł")
    assert [name[:2] for name in names(found)] == [("3 maja", "date"), ("5 zł", "kwota")]
