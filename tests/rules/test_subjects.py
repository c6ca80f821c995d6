import pytest

from governance.rules.subjects import read_subjects


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ilse Marten lives in Leeds.", ["Ilse Marten"]),
        ("Ilse lives in Leeds.", ["Ilse"]),
        ("James likes tea.", ["James"]),
        ("Anouk quit.", ["Anouk"]),
        ("Mark left the team.", ["Mark"]),
        ("Ilse Marten's brother lives in Bristol.", ["Ilse Marten"]),
        ("Edda Lund manages Bram Oduya.", ["Edda Lund"]),
        ("Edda Lund and Bram Oduya share a desk.", ["Edda Lund", "Bram Oduya"]),
        ("Ilse Marten joined. Ms. Marten leads. Noor Sato left.", ["Ilse Marten", "Noor Sato"]),
        ("Dr. Okafor runs a clinic.", ["Dr. Okafor"]),
        ("José Álvarez lives in Málaga.", ["José Álvarez"]),
        ("Anne-Marie O'Neill is vegan.", ["Anne-Marie O'Neill"]),
        ("Piet van der Berg is vegan.", ["Piet van der Berg"]),
        ("Fernlow Ltd prefers calls.", ["Fernlow Ltd"]),
        ("Order 5521 shipped on 2 May.", ["Order 5521"]),
        ("In March, Kito Sato cancelled.", ["Kito Sato"]),
        ("Yesterday Kito cancelled.", ["Kito"]),
        ("The refund was approved by Edda Lund.", ["Edda Lund"]),
        ("Ilse Marten: I live in Leeds.", ["Ilse Marten"]),
        ("Call Ysolde Quarrie on Monday.", ["Ysolde Quarrie"]),
        ("Nurse Ysolde Quarrie is on duty.", ["Ysolde Quarrie"]),
        ("YSOLDE QUARRIE TAKES INSULIN.", ["YSOLDE QUARRIE"]),
        ("CALL YSOLDE QUARRIE BACK TODAY", ["YSOLDE QUARRIE"]),
        ("ANN SWIMS DAILY.", ["ANN"]),
        ("ANN CASTLE IS AWAY.", ["ANN CASTLE"]),
        ("ORDER 5521 SHIPPED.", ["ORDER 5521"]),
        ("THE LIFT IS BROKEN.", []),
        ("The user prefers dark mode.", ["user"]),
        ("User prefers dark mode.", ["user"]),
        ("Prefers dark mode.", []),
        ("Lives in New York.", []),
        ("Uses Python.", []),
        ("Knits scarves.", []),
        ("Met Edda Lund.", ["Edda Lund"]),
        ("Hope Adler is vegan.", ["Hope Adler"]),
        ("Ilse no longer rows.", ["Ilse"]),
        ("C# is fast.", ["C#"]),
        ("Refunds take 5 business days.", []),
        ("She likes tea.", []),
        ("I like tea.", []),
        ("", []),
    ],
)
def test_subjects(text, expected):
    assert list(read_subjects(text)) == expected


@pytest.mark.parametrize(
    "text", ["I like tea.", "my cat is old", "Yesterday I met Bram Oduya.", "The tea suits me."]
)
def test_the_first_person_is_the_speaker(text):
    assert "Ilse" in read_subjects(text, "Ilse")


def test_a_speaker_is_not_the_subject_of_what_they_say_of_others():
    assert read_subjects("Bram Oduya likes tea.", "Ilse") == ("Bram Oduya",)


def test_a_long_list_gives_a_bounded_number_of_subjects():
    assert len(read_subjects(" ".join(f"Ann Lee{n} is here." for n in range(900)))) == 8
