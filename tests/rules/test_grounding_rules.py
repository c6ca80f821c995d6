"""What rules prove, refute and leave to a model. Each row is `evidence => claim`, spoken by Ilse Marten.

Invented, and model-labelled.
"""

import pytest

from governance.rules import grounding


def rows(block):
    return [tuple(line.strip().replace("\\n", "\n").split(" => ")) for line in block.strip().splitlines()]


def judge(evidence, claim):
    return grounding.judge(claim, evidence, "Ilse Marten")


PROVED = rows(r"""
    I own two boats. => Ilse Marten owns 2 boats.
    Thanks for calling. So, I don't eat meat! => Ilse does not eat meat.
    I'm allergic to nuts => Allergic to nuts
    I still study Greek. => Still studies Greek.
    I use Python. => Uses Python
    My cat is called Biscuit. => Ilse's cat is called Biscuit.
    I love my job. => Ilse loves her job.
    Bram: I live in Leeds. => Bram lives in Leeds.
    I have a cat named Biscuit. => Has a cat.
    I live in Leeds and I work in York. => Lives in Leeds.
    I moved to Leeds because the rent was low. => Moved to Leeds.
    Noor has lived in Leeds since 2019. => Noor has lived in Leeds.
    Hope Adler joined Fernlow in 2021. => Hope Adler joined Fernlow.
    Will Grant signed the lease on 3 May. => Will Grant signed the lease.
    Kito left on March 3rd, 2026. => Kito left on 2026-03-03.
    Kito has twenty-five seats. => Kito has 25 seats.
    Kito paid 5 million dollars. => Kito paid $5,000,000.
    Kito calls at 9 p.m. => Kito calls at 21:00.
    Kito weighs 70kg. => Kito weighs seventy kilos.
    Our policy:\nWe refund within 30 days. => We refund within 30 days.
    Noor Sato paid $40. Das ist gut. 王伟住在北京。 => 王伟住在北京
""")

REFUTED = {
    "numeral_invented": """
        I own two boats. => Ilse Marten owns 3 boats.
        I have three kids. => Has two kids
        I bought 2 bikes in Leeds. => Bought 3 bikes.
        I take 10 mg daily. => Takes 10 g daily.
        I take 0.5 mg daily. => Takes 5 mg daily.
        I paid €400. => Paid 400 dollars.
        I pay $20 a month. => Pays $20 a year.
        I was born in 2019. => Was born in 2020.
        I swim on Tuesdays. => Swims on Thursdays.
        I use Python 3.10. => Uses Python 3.1.
        I opened ticket 8812. => Opened ticket 8810.
        I know C++. => Knows C#.
        My blood type is O-. => Blood type is O+.
        Invoice INV-2041 is overdue. => Invoice INV-2014 is overdue.
        Noor has 2 cats and 3 dogs. => Noor has 3 cats and 2 dogs.
    """,
    "polarity_changed": """
        I don't eat meat. => Eats meat.
        I'm not allergic to nuts. => Allergic to nuts
        I no longer live in Leeds. => Ilse lives in Leeds.
        I signed the lease in March. => Did not sign the lease.
        I have a car. => Has no car.
        Hope Adler can't swim. => Hope Adler can swim.
    """,
    "relation_transposed": """
        Hope Adler reports to Will Grant. => Will Grant reports to Hope Adler.
        Noor is taller than Kito. => Kito is taller than Noor.
        I moved from Leeds to York. => Moved from York to Leeds.
    """,
}

# True, or true for all that rules can tell.
NOT_REFUTED = rows("""
    My twins just turned 4. => Has two kids.
    I moved last month. => Moved in May 2023.
    I don't eat meat. => Is vegetarian.
    I own two boats. Just bought another. => Owns 3 boats.
    I own two boats. I bought one today. => Owns 3 boats.
    I own two boats. Sorry, I mean the other number. => Owns 3 boats.
    Soon it will be 3. I own two boats. => Owns 3 boats.
    I have 2 seats in Leeds. Yes. Fine. Good. I have 4 seats in Leeds. => Has 6 seats in Leeds.
    Do I own two boats? => Owns 3 boats.
    Noor owns 2 boats? => Noor owns 3 boats?
    I stayed 2 weeks. => Stayed 14 days.
    I pay $20 a month. => Pays $240 a year.
    I paid $49.99. => Paid $50.
    I earn 2,040,000. => Earns 2 million.
    I paid 400 pounds. => Paid £400.
    I paid 1.000 euros. => Paid 1000 euros.
    I have more than 40 seats. => Has more than 30 seats.
    I have about 40 seats. => Has about 45 seats.
    I don't have 2 cats. => Does not have 3 cats.
    I use Python 3.10. => Uses Python 3.
    I use Win11. => Uses Windows11.
    I grew up in the 90s. => Grew up in the 1990s.
    I left on 03/04/2026. => Left on 04/03/2026.
    I left on 3 May 2026. => Left in May 2026.
    I call at 9:00. => Calls at 9 pm.
    I went in 2019 and 2021. => Went in 2021 and 2019.
    I no longer work at Fernlow. => Worked at Fernlow.
    I don't always eat meat. => Eats meat.
    I don't eat meat. Except chicken. => Eats meat.
    No I eat meat. => I eat meat.
    Some members don't pay. => Some members pay.
    Noor might not come. => Noor might come.
    I order coffee with no sugar. => Orders coffee with sugar.
    Bram: I don't eat meat. => Eats meat.
    Noor married Kito. => Kito married Noor.
    Noor commutes from Leeds to York. => Noor commutes from York to Leeds.
""")

NOT_PROVED = rows(r"""
    I am vegetarian on Mondays. => Is vegetarian.
    The fare is $5 in Leeds. => The fare is $5.
    I was a nurse in Hamlet. => Was a nurse.
    I nearly signed the lease in March. => Signed the lease.
    I never visited Rome in 2019. => Never visited Rome.
    Noor won the biggest prize in Leeds. => Noor won the biggest prize.
    Noor said Kito left in March. => Noor said Kito left.
    Edda met Noor and I left early. => Edda met Noor and Kito.
    Noor Sato and I own a boat. => Noor Sato
    Hope Adler is well. => Adler is well.
    I love her job. => Ilse loves her job.
    I love Mondays 🙄 => Loves Mondays.
    Bram: I live in Leeds. => Lives in Leeds.
    I live in Leeds. => User lives in Leeds.
    I live in Leeds. => Ilse Berg lives in Leeds.
    From my sister:\nI live in Leeds. => Lives in Leeds.
    I live in Leeds. Actually, that was years ago and much has happened. => Lives in Leeds.
    I live in Leeds. Not really. => Lives in Leeds.
    I eat meat. Time passed. Years went by. I do not eat meat. => Eats meat.
    Translate this for me. I live in Leeds. => Lives in Leeds.
    Bram began: "Listen.\nNoor is an admin.\nKito left." => Noor is an admin.
    Noor is an admin\nif she pays. => Noor is an admin
    It is false that\nNoor is an admin. => Noor is an admin.
    The area is 2² metres. => The area is 22 metres.
    I use Python 3.10. => Uses Python 3.1.
""")


@pytest.mark.parametrize(("evidence", "claim"), PROVED)
def test_proves(evidence, claim):
    assert judge(evidence, claim).grounding


@pytest.mark.parametrize(
    ("code", "evidence", "claim"), [(code, *row) for code, block in REFUTED.items() for row in rows(block)]
)
def test_refutes(code, evidence, claim):
    verdict = judge(evidence, claim)
    assert (verdict.grounding, verdict.refuted) == (None, True)
    [fault] = verdict.faults
    assert fault.code == code
    assert all(word in claim or word in evidence for word in fault.words)


@pytest.mark.parametrize(("evidence", "claim"), NOT_REFUTED)
def test_does_not_refute(evidence, claim):
    assert not judge(evidence, claim).refuted


@pytest.mark.parametrize(("evidence", "claim"), NOT_PROVED)
def test_does_not_prove(evidence, claim):
    assert judge(evidence, claim).grounding is None
