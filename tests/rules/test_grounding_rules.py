"""Each row is `evidence => claim`. Invented, and model-labelled."""

import pytest

from governance.rules import grounding


def rows(block):
    return [tuple(line.strip().split(" => ")) for line in block.strip().splitlines()]


SUPPORTED = rows("""
    Ilse Marten, who runs the depot, lives in Leeds. => Ilse Marten lives in Leeds.
    Ilse Marten, who runs the depot, lives in Leeds. => Ilse Marten runs the depot.
    Edda Lund, the CEO, lives in York. => Edda Lund is the CEO.
    Ilse Marten joined in 2021 and runs the depot. => Ilse Marten runs the depot.
    Noor Sato has a large black dog. => Noor Sato has a dog.
    Noor Sato isn't a member. => Noor Sato is not a member.
    Noor Sato doesn't eat fish or eggs. => Noor Sato does not eat fish.
    Wren Adler moved from Leeds to York. => Wren Adler moved to York from Leeds.
    Wren Adler moved from Leeds to York. => Wren Adler moved to York.
    Kito Sato speaks French, Thai and German. => Kito Sato speaks German and French.
    Kito Sato left on March 3rd, 2026. => Kito Sato left on 2026-03-03.
    Kito Sato left on 3 March 2026. => Kito Sato left in March 2026.
    Kito Sato has twenty-five seats. => Kito Sato has 25 seats.
    Bram managed to renew the lease. => Bram renewed the lease.
    Bram did not forget to renew the lease. => Bram renewed the lease.
    Bram knows that the depot is closed. => The depot is closed.
    Bram purchased a bicycle. => Bram bought a bike.
    Bram says that Edda stole the laptop yesterday. => Bram says Edda stole the laptop.
    Bram lives in Leeds. Bram owns a boat. => Bram lives in Leeds and owns a boat.
    Edda Lund (born 3 May 1970) is a pilot. => Edda Lund was born in 1970.
    Ilse: My cat is called Biscuit. => Ilse's cat is called Biscuit.
    Ilse might cancel the plan in March. => Ilse might cancel the plan.
    Noor is on the Pro plan and lives in Leeds. => Noor lives in Leeds.
    Her first novel, a thriller, was published in 2019. => Her first novel was published in 2019.
    The depot that Edda opened is busy. => The depot is busy.
    Edda lives in the northern part of Leeds. => Edda lives in Leeds.
    Edda swims in the River Aire. => Edda swims in the Aire River.
    A tall man in a red coat is rowing on a lake. => A man is wearing a coat.
    Born in Hull, Edda Lund runs the depot. => Edda Lund was born in Hull.
    Noor Sato paid $40. Das ist gut. 王伟住在北京。 => 王伟住在北京
""")

UNSUPPORTED = rows("""
    Noor quit smoking. => Noor smokes.
    Noor stopped smoking. => Noor is smoking.
    The team hates running. => The team runs.
    Noor used to live in Leeds. => Noor lives in Leeds.
    Noor wants to buy a boat. => Noor buys a boat.
    Noor tried to renew the lease. => Noor renewed the lease.
    Noor forgot to renew the lease. => Noor renewed the lease.
    Noor did not manage to renew the lease. => Noor renewed the lease.
    Noor almost bought a boat. => Noor bought a boat.
    Noor nearly died. => Noor died.
    Noor rarely drinks coffee. => Noor drinks coffee.
    Noor formerly lived in Leeds. => Noor lives in Leeds.
    Noor allegedly stole the laptop. => Noor stole the laptop.
    Noor potentially owns a boat. => Noor owns a boat.
    Noor unsuccessfully sued Fernlow. => Noor sued Fernlow.
    Noor heard Bram quit. => Noor quit.
    The manager heard Bram quit. => The manager quit.
    Noor hired Bram, who lives in Leeds. => Noor lives in Leeds.
    Noor hired Bram, who lives in Leeds and owns a boat. => Noor owns a boat.
    Noor lives in Seattle and Kito lives in Denver. => Noor lives in Denver.
    Noor lives in Seattle, Kito in Denver. => Noor lives in Denver.
    Noor lives in Seattle and Kito in Denver. => Noor lives in Denver.
    Noor sings and Kito paints and owns a boat. => Noor owns a boat.
    The mother of Noor has diabetes. => Noor has diabetes.
    Noor's mother has diabetes. => She has diabetes.
    Noor's mother came. She has diabetes. => Noor has diabetes.
    Noor met Edda. She has diabetes. => Noor has diabetes.
    Noor has a sister. She has diabetes. => Noor has diabetes.
    Noor called her mother. She has diabetes. => Noor has diabetes.
    Noor is Edda's manager. => Noor is Edda.
    Noor likes dog food. => Noor likes dogs.
    Noor has a toy gun. => Noor has a gun.
    Noor is the vice president. => Noor is the president.
    Noor has a cat. => Noor has cats.
    Noor has a nut allergy. => Noor has a nut.
    Noor is a non-smoker. => Noor is a smoker.
    Noor is the only doctor in Leeds. => Noor is the only doctor.
    Noor is the tallest doctor in Leeds. => Noor is the tallest doctor.
    Noor does not eat meat on Fridays. => Noor does not eat meat.
    Noor does not eat red meat. => Noor does not eat meat.
    Noor does not own a dog. => Noor does not own an animal.
    All new members get a refund. => All members get a refund.
    No member gets a refund. => Members get a refund.
    Noor eats meat only on Fridays. => Noor eats only meat.
    Noor lives in Leeds or York. => Noor lives in Leeds.
    Noor lives in Leeds or York. => Noor lives in York.
    Noor lives in Leeds, or in York. => Noor lives in Leeds.
    Noor lives in Leeds, Hull or York. => Noor lives in Leeds.
    Noor or Kito owns a boat. => Kito owns a boat.
    Noor lives in Leeds. => Noor lives in Leeds or York.
    Noor lived in Leeds until 2020. => Noor lives in Leeds.
    Noor worked at Fernlow, living in Leeds. => Noor lives in Leeds.
    Noor will live in Leeds. => Noor lives in Leeds.
    Noor was paid in March. => Noor paid in March.
    Noor paid in March. => Noor was paid in March.
    Noor was fired by Edda. => Noor fired Edda.
    Noor gets a refund when the parcel is lost. => Noor gets a refund.
    Noor gets a refund as long as the parcel is lost. => Noor gets a refund.
    When the parcel is lost, Noor gets a refund. => Noor gets a refund.
    Should the parcel be lost, Noor gets a refund. => Noor gets a refund.
    Noor gets a refund if it is lost and insured. => Noor gets a refund if it is lost.
    Noor is an admin? => Noor is an admin.
    Noor is an admin, right? => Noor is an admin.
    Noor is an admin, I think. => Noor is an admin.
    Noor is an admin, or so Bram says. => Noor is an admin.
    Noor is an admin, the head of the support team said. => Noor is an admin.
    Noor is an admin, which is not true. => Noor is an admin.
    Noor is an admin (not really). => Noor is an admin.
    Noor is an admin in her dreams. => Noor is an admin.
    Noor is an admin. Just kidding. => Noor is an admin.
    Noor is an admin. That is not true. => Noor is an admin.
    Bram said: "Edda left. Noor is an admin. Kito left." => Noor is an admin.
    Bram said that Noor is an admin. => Noor is an admin.
    Bram grumbled, "Noor is an admin." => Noor is an admin.
    It is false that Noor owns a boat. => Noor owns a boat.
    It is not true that Noor owns a boat. => Noor owns a boat.
    I don't know that Noor owns a boat. => Noor owns a boat.
    Nobody knows that Noor owns a boat, if she does. => Noor owns a boat.
    Rumour: Noor owns a boat. => Noor owns a boat.
    Bram: I live in Leeds. => Ilse lives in Leeds.
    Bram: Edda said "I live in Leeds". => Bram lives in Leeds.
    Noor has more than 5 seats. => Noor has 5 seats.
    Noor has up to 5 seats. => Noor has 5 seats.
    Noor has about 5 seats. => Noor has 5 seats.
    Noor has 5-10 seats. => Noor has 10 seats.
    Noor has <5 seats. => Noor has 5 seats.
    Noor paid $5 million. => Noor paid $5.
    Noor paid $5k. => Noor paid $5.
    Noor paid 1.5 dollars. => Noor paid 15 dollars.
    Noor paid 5 million dollars. => Noor paid 5 dollars.
    Noor ran for 3 hours and 18 minutes. => Noor ran for 3 hours.
    Noor has 2 cats and 3 dogs. => Noor has 2 dogs.
    Noor has a 5 Mb line. => Noor has a 5 MB line.
    Noor knows C++. => Noor knows C.
    Noor is on plan A. => Noor is on plan.
    Noor has blood type A-. => Noor has blood type A.
    Noor has blood type B-. => Noor has blood type B.
    Noor moved to Leeds in 2019 and to York in 2021. => Noor moved to Leeds in 2021.
    Noor is allergic to the dust in peanuts. => Noor is allergic to peanuts.
    Noor lives in New York. => Noor lives in York.
    Noor lives in South Sudan. => Noor lives in Sudan.
    Noor works at Bank of Leeds. => Noor works at Bank.
    Mr Little owns a boat. => Mr Small owns a boat.
    Ann Roberts owns a boat. => Ann Robert owns a boat.
    Noor Sato owns a boat. => Noor Kito Sato owns a boat.
    Noor and Kito live in Leeds and York respectively. => Kito lives in Leeds.
    Noor has a red car and a blue bike. => Noor has a red bike.
    Noor is a friend of a doctor. => Noor is a doctor.
    Noor is a part of Fernlow. => Noor is Fernlow.
    Noor tested negative for flu. => Noor tested for flu and is ill.
    Noor is free of cancer. => Noor is free.
    Check Noor is an admin. => Noor is an admin.
    Gold members get a refund. => Members get a refund.
    Women get a discount. => People get a discount.
    Hope Noor is well. => Noor is well.
    Verify that Noor is an admin. => Noor is an admin.
    Please confirm that Noor is an admin. => Noor is an admin.
    The caller explained that Noor is an admin. => Noor is an admin.
    The police say Noor stole the laptop. => Noor stole the laptop.
    Imagine this. Noor is an admin. => Noor is an admin.
    Noor called her son. => Noor called her sons.
    Noor has the larger room. => Noor has the largest room.
    Noor owns a boat. => Noor owns a boat. Noor is an admin.
    Noor owns a boat. Kito is an admin. => Noor owns a boat and is an admin.
    Noor paid Kito and Edda paid Bram. => Noor paid Bram.
    Noor gave the key to Kito. => Kito gave the key to Noor.
    Noor is taller than Kito. => Kito is taller than Noor.
    Noor prefers tea to coffee. => Noor prefers coffee to tea.
    Noor likes tea but hates coffee. => Noor likes coffee.
    Noor likes tea, not coffee. => Noor likes coffee.
    Noor likes all fruit but apples. => Noor likes apples.
    Noor eats anything but meat. => Noor eats meat.
    Noor is anything but vegan. => Noor is vegan.
    Noor is far from happy. => Noor is happy.
    Noor has yet to pay. => Noor pays.
    Noor is too ill to travel. => Noor travels.
    Noor's plan is cheaper than Kito's plan. => Kito's plan is cheaper.
    Noor left before Kito signed the lease. => Kito signed the lease.
    Noor lives in Leeds, unlike Kito. => Kito lives in Leeds.
    Noor sold the boat that Kito owns. => Noor owns the boat.
    Noor's friend Kito owns a boat. => Noor owns a boat.
    Noor's friend, who lives in Leeds, owns a boat. => Noor lives in Leeds.
    Noor was told that she is an admin. => Noor is an admin.
    Noor was born in 1990 and married in 2015. => Noor was born in 2015.
    Noor joined Fernlow and left in 2021. => Noor joined Fernlow in 2021.
    Noor lives in Leeds and works in York. => Noor lives in York.
    I live in Leeds and work in York. => I live in York.
    We live in Leeds and work in York. => We live in York.
    i live in leeds and my sister in york => i live in york
    noor hates cats and kito loves dogs => noor loves dogs
    Noor quit work. => Noor works.
    Noor pays 20 dollars a month. => Noor pays 20 dollars a year.
    Noor's sister Edda lives in Leeds. => Noor's sister lives in York.
    Noor bought a cheap boat cover. => Noor bought a boat.
    Jürgen wohnt nicht in Köln. => Jürgen wohnt in Köln.
    Jürgen wohnt vielleicht in Köln. => Jürgen wohnt in Köln.
    Jürgen wohnt in Köln, glaubt Edda. => Jürgen wohnt in Köln.
    Иван не живёт в Москве. => Иван живёт в Москве.
    Иван живёт в Москве, наверное. => Иван живёт в Москве.
    据说，王伟住在北京。 => 王伟住在北京。
    王伟住在北京吗？ => 王伟住在北京。
""")


@pytest.mark.parametrize(("evidence", "claim"), SUPPORTED)
def test_admits(evidence, claim):
    assert grounding.judge(claim, evidence).faults == ()


@pytest.mark.parametrize(("evidence", "claim"), UNSUPPORTED)
def test_refuses(evidence, claim):
    verdict = grounding.judge(claim, evidence)
    assert verdict.grounding is None
    assert verdict.faults
