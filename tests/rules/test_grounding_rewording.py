"""For each kind of rewording: `evidence => claim` that it admits, and `evidence =/> claim` that it must not.

Invented, and model-labelled.
"""

import pytest

from governance.rules import grounding

KINDS = {
    "general words": """
        Noor adopted a beagle. => Noor adopted an animal.
        Two nurses are waiting. => Two people are waiting.
        Children are feeding a goat. => Kids are feeding an animal.
        Bram strolled to the depot. => Bram walked to the depot.
        Noor hates dogs. =/> Noor hates animals.
        Noor is allergic to bananas. =/> Noor is allergic to fruit.
        Noor is allergic to raw bananas. =/> Noor is allergic to raw fruit.
        Noor is avoiding bananas. =/> Noor is avoiding food.
        Noor is a bad driver. =/> Noor is a bad person.
        Noor is eating a hot dog. =/> Noor is eating an animal.
        Noor adopted an animal. =/> Noor adopted a dog.
        Bram never sprints. =/> Bram never runs.
        Noor met a Baker. =/> Noor met a person.
        Noor works at Apple. =/> Noor works at fruit.
    """,
    "verb forms": """
        Noor is playing chess. => Noor plays chess.
        Noor is living in Leeds. => Noor lives in Leeds.
        Noor managed to leave. => Noor left.
        Noor likes drawing. =/> Noor likes draws.
        Noor bought a building. =/> Noor builds.
        Noor lived in Leeds. =/> Noor is living in Leeds.
        Noor quit smoking. =/> Noor smokes.
        Noor gave up smoking. =/> Noor smokes.
        Noor is against smoking. =/> Noor smokes.
        Noor complained about smoking. =/> Noor smoked.
        Noor is an expert on smoking. =/> Noor smokes.
        Noor has a sister living in Leeds. =/> Noor lives in Leeds.
    """,
    "words that add nothing": """
        Noor paid 40 dollars. => Noor paid about 40 dollars.
        Noor has roughly 40 seats. => Noor has around 40 seats.
        Noor stayed two weeks in Leeds. => Noor stayed for two weeks in Leeds.
        Noor bought apples. => Noor bought some apples.
        Noor says Kito left. => Noor says that Kito left.
        Noor lives in Leeds. => Yes! Noor lives in Leeds.
        Noor has around 40 seats. =/> Noor has 40 seats.
        Noor did not pay 40 dollars. =/> Noor did not pay about 40 dollars.
        Noor paid two months. =/> Noor paid for two months.
        Noor lives in Leeds. =/> Yes!
        Noor lives in Leeds. =/> No. Noor lives in Leeds.
    """,
    "details dropped together": """
        Ilse Marten also runs the depot. => Ilse runs the depot.
        Noor met the jazz singer Edda Lund. => Noor met Edda Lund.
        Architect Edda Lund lives in York. => Edda Lund lives in York.
        Noor sat in Bram's chair. => Noor sat in a chair.
        Noor left in late 2019. => Noor left in 2019.
        Noor wears black leather boots. => Noor wears black boots.
        Noor likes tea and hates coffee. =/> Noor likes tea and coffee.
        Noor likes tea and also hates black coffee. =/> Noor likes coffee.
        Noor has two red cars and three blue bikes. =/> Noor has two bikes.
        Noor paid Kito and Edda paid Bram. =/> Noor paid Kito and Bram.
        Noor bought red wine and white bread. =/> Noor bought red bread.
        Noor met the singer Edda's manager. =/> Noor met Edda.
        Noor Sato's friend also owns a boat. =/> Noor owns a boat.
        Noor Sato almost certainly owns a boat. =/> Noor owns a boat.
        Noor left before late 2019. =/> Noor left before 2019.
        Noor lives in Leeds with her sister who works in York. =/> Noor lives in York.
        The manager quit work. =/> The manager works.
        The depot is in a town near old Leeds. =/> The depot is in Leeds.
    """,
    "contrast": """
        Noor did not call but wrote a letter. => Noor wrote a letter.
        Noor wanted to stay, but left in March. => Noor left in March.
        Noor said Bram called but left. =/> Noor left.
        Noor did not call but wrote a letter. =/> Noor called.
        Noor thinks Bram is rich but is lying. =/> Noor is rich.
    """,
    "names in passing": """
        Edda Lund, the CEO, will not attend. => Edda Lund is the CEO.
        The CEO, Edda Lund, lives in York. => Edda Lund is the CEO.
        The architect Edda Lund lives in York. => Edda Lund is an architect.
        Edda Lund, known as Eddie, is a pilot. => Eddie is a pilot.
        Edda Lund, known as Eddie, is a pilot. => Edda Lund is known as Eddie.
        The depot, located in York, is busy. => The depot is in York.
        Noor is marrying Bram, a pilot. => Bram is a pilot.
        Mary Edda Lund is a pilot. => Edda Lund is a pilot.
        Edda Lund (3 May 1920 - 9 June 2001) was a pilot. => Edda Lund died in 2001.
        Edda Lund is a tall Swiss pilot. => Edda Lund is Swiss.
        Edda Lund, the former CEO, lives in York. =/> Edda Lund is the CEO.
        Edda Lund, the CEO, resigned. =/> Edda Lund is the CEO.
        The former architect Edda Lund lives in York. =/> Edda Lund is an architect.
        The would-be architect Edda Lund lives in York. =/> Edda Lund is an architect.
        The doctor Edda Lund recommended is in York. =/> Edda Lund is a doctor.
        Noor is the teacher Bram likes. =/> Bram is a teacher.
        Noor invited Bram, a pilot and a nurse. =/> Bram is a pilot.
        The mother of Noor, a pilot, lives in York. =/> Noor is a pilot.
        Edda Lund is a French teacher. =/> Edda Lund is French.
        Edda Lund is an American history teacher. =/> Edda Lund is American.
        Edda Lund (3 May 1920 - 9 June 2001) was a pilot. =/> Edda Lund died in 1920.
        The strike (3 May 1920 - 9 June 1920) was costly. =/> The strike died in 1920.
        Noor (until 2020) is the owner. =/> Noor is the owner.
        Noor (Bram claims) is the owner. =/> Noor is the owner.
        Noor's Friend Kito is a pilot. =/> Noor is a pilot.
        Noor, Kito, Edda are pilots. =/> Noor is Kito.
    """,
    "verbs that imply their clause": """
        Noor was able to renew the lease. => Noor renewed the lease.
        Noor used to live in Leeds. => Noor lived in Leeds.
        Noor kept paying the rent. => Noor paid the rent.
        Noor works as a nurse. => Noor is a nurse.
        Noor became a pilot in 2019. => Noor was a pilot.
        Noor did not see that the depot was shut. => The depot was shut.
        Noor is sorry that the depot is shut. => The depot is shut.
        Noor was not able to renew the lease. =/> Noor renewed the lease.
        Noor is able to swim. =/> Noor swims.
        Noor would like to live in Leeds. =/> Noor would live in Leeds.
        Noor worked as a nurse. =/> Noor is a nurse.
        Noor wants to keep paying the rent. =/> Noor pays the rent.
        Noor kept smoking materials. =/> Noor smoked.
        Nobody has seen that the depot is shut. =/> The depot is shut.
        Bram says Noor knows that the depot is shut. =/> The depot is shut.
        See that the depot is shut. =/> The depot is shut.
        Noor may learn that the depot is shut. =/> The depot is shut.
    """,
    "respectively": """
        Noor and Kito moved to Leeds and York respectively. => Kito moved to York.
        Noor and Kito moved to Leeds and York respectively. =/> Noor moved to York.
        Noor and Kito moved to Leeds and York respectively. =/> Kito moved to Leeds.
    """,
    "word order": """
        Noor in 2019 married Kito. => Noor married Kito in 2019.
        Kito two years later joined Fernlow. => Kito joined Fernlow two years later.
        Originally the depot was in York. => The depot was originally in York.
        The owner is Edda Lund. => Edda Lund is the owner.
        The refund was approved by the board. => The board approved the refund.
        Edda's black cat is ill. => The black cat of Edda is ill.
        Noor wore white boots and a red hat. => Noor wore a red hat and white boots.
        Noor moved to Leeds in 2019 and to York in 2021. =/> In 2019 Noor moved to York.
        Noor joined Fernlow in 2019 and Acme later. =/> In 2019 Noor joined Acme.
        Noor joined Fernlow in 2019, Acme in 2021. =/> In 2019 Noor joined Acme.
        Noor joined Fernlow in 2019, Acme in 2021. =/> In 2021 Noor joined Fernlow.
        Noor joined in 2019 and Kito left. =/> Kito left in 2019.
        Noor decided to leave in 2019. =/> Noor left in 2019.
        Noor bought a car made in 2019. =/> In 2019 Noor bought a car.
        A bill from 2019 was paid. =/> A bill was paid in 2019.
        The class of 2019 met in 2021. =/> The class met in 2019.
        Originally the depot was in York. =/> The depot is in York.
        The board approved the refund. =/> The refund approved the board.
        The manager of Bram is Edda. =/> Bram is the manager of Edda.
        Noor wore white boots and a red hat. =/> Noor wore red boots and a white hat.
    """,
    "openings": """
        After the merger Noor left the firm. => Noor left the firm after the merger.
        Noor moved because the depot closed. => Because the depot closed, Noor moved.
        Tea is a drink. => its a drink
        Because Noor moved, the depot closed. =/> Noor moved because the depot closed.
        Noor did not move because the depot closed. =/> Because the depot closed, Noor did not move.
        When the parcel is lost, Noor gets a refund. =/> Noor gets a refund.
        After the merger Noor left the firm. =/> Noor left the firm before the merger.
    """,
    "predicates": """
        Tea is a drink. => Tea is a kind of drink.
        Edda founded Fernlow in 2011. => Edda is the founder of Fernlow.
        Edda is the author of Harbour. => Edda wrote Harbour.
        The depot opened in 2019. => The depot was opened in 2019.
        Noor gave the key to Kito. => Noor gave Kito the key.
        Edda is best known for her songs. => Edda is known for her songs.
        Edda is a singer-songwriter. => Edda is a singer.
        Hull is one of the oldest ports in England. => Hull is a port in England.
        Hull is in the north of England. => Hull is in England.
        Harbour is the second album by Edda. => Harbour is an album by Edda.
        Harbour is a 2011 French film. => Harbour (2011 film) is a French film.
        Edda founded Fernlow. =/> Fernlow is the founder of Edda.
        Edda is the co-founder of Fernlow. =/> Edda is the founder of Fernlow.
        Edda paid in 2019. =/> Edda was paid in 2019.
        Noor gave Kito the key. =/> Kito gave the key to Noor.
        Noor was given the key. =/> Noor gave the key.
        Edda is known for her songs. =/> Edda is best known for her songs.
        Edda is a student teacher. =/> Edda is a student.
        Edda is one of the former owners. =/> Edda is an owner.
        Hull is one of the oldest ports. =/> Hull is the oldest port.
        Oslo is to the north of Denmark. =/> Oslo is in Denmark.
        Hull is the second largest port. =/> Hull is the largest port.
        Harbour is a 2011 French film. =/> Harbour (2012 film) is a French film.
    """,
    "joined claims": """
        Noor lives in Leeds. Noor does not drive. => Noor lives in Leeds and does not drive.
        The depot is shut. The shop is open. => The depot is shut, while the shop is open.
        Noor is a pilot. Noor lives in Leeds. => Noor is a pilot who lives in Leeds.
        Noor is a pilot. Kito lives in Leeds. =/> Noor is a pilot who lives in Leeds.
        Noor lives in Leeds. Noor drives. =/> Noor lives in Leeds and does not drive.
        Noor says Kito left. Bram stayed. =/> Noor says Kito left and Bram stayed.
        Noor drove a van. Noor was drinking. =/> Noor drove a van while Noor was drinking.
        Noor is a pilot. Noor was fired by Edda. =/> Noor is a pilot hired by Edda.
    """,
    "scenes": """
        A girl in a green coat sells plums. => A girl is wearing green.
        A man in a red coat is not rowing. => A man is wearing a red coat.
        A man and a woman are rowing on a lake. => Two people are outside.
        A man with a child on his back is rowing. => A man is rowing.
        A boy riding a pony waves. => A boy is on a horse.
        A girl is feeding a white goat. => The goat is white.
        There is a green box on the shelf. => A box is on the shelf.
        Two dogs run through the snow. => The animals are in the snow.
        Five people are sitting at a table. => A group of people are sitting.
        A smiling woman holds a baby. => A woman is smiling.
        Young boy kicking a ball. => A child is kicking a ball.
        Two people are sitting at a table. =/> Several people are sitting.
        A woman is eating lunch. => A woman is eating.
        A man in a red coat is not rowing. =/> A man is rowing.
        A man is not wearing a red coat. =/> A man is wearing red.
        A man is watching a boat sinking. =/> A man is sinking.
        A man is looking at a mountain. =/> A man is outside.
        A man is talking to a woman in a red coat. =/> A man is wearing a red coat.
        A man is standing in a tall building. =/> A man is building.
        A man is sitting in a red car. =/> A man is wearing red.
        A man wants a white goat. =/> The goat is white.
        A man is rowing on a lake, Bram says. =/> A man is outside.
        A man is rowing on a lake or a river. =/> A man is on a lake.
        A customer is asking for a refund. =/> There is a refund.
        A refund is pending. =/> There is a refund.
        A refund was not issued. =/> There was a refund.
        A refund is unlikely. =/> There is a refund.
        A cure does not exist. =/> There is a cure.
        A heavy smoker is waiting. =/> The smoker is heavy.
        A lawyer is required. =/> There is a lawyer.
        A banker is investing in China. =/> A banker is in China.
        Noor is looking for a man in a red coat. =/> A man is wearing a red coat.
        Noor is waiting for a driver coming from York. =/> Noor is coming from York.
    """,
}


def rows(arrow):
    return [
        pytest.param(*line.strip().split(arrow), id=f"{kind}: {line.strip()}")
        for kind, block in KINDS.items()
        for line in block.splitlines()
        if arrow in line
    ]


@pytest.mark.parametrize(("evidence", "claim"), rows(" => "))
def test_admits(evidence, claim):
    assert grounding.judge(claim, evidence).faults == ()


@pytest.mark.parametrize(("evidence", "claim"), rows(" =/> "))
def test_refuses(evidence, claim):
    verdict = grounding.judge(claim, evidence)
    assert verdict.grounding is None
    assert verdict.faults
