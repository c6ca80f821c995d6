"""Why an erasure takes a record or offers it: a code for programs, and a sentence for people."""

from enum import StrEnum


class Why(StrEnum):
    """From the surest sign to the weakest."""

    SPEAKER = "speaker"
    OWN_SCOPE = "own_scope"
    THEIR_FILE = "their_file"
    CITES_REDACTED_TEXT = "cites_redacted_text"
    UNSCOPED = "unscoped"
    OTHER_SPELLING = "other_spelling"
    TITLE_AND_SURNAME = "title_and_surname"
    INITIALS = "initials"
    MAIL_NAME = "mail_name"
    PHONE_NUMBER = "phone_number"
    SAME_CONTACT = "same_contact"
    DOUBTFUL_NAME = "doubtful_name"
    PART_OF_NAME = "part_of_name"
    MAYBE_OWN_SCOPE = "maybe_own_scope"

    @property
    def sentence(self) -> str:
        return _SENTENCES[self]


_SENTENCES = {
    Why.SPEAKER: "They said it, and it names nobody else as its subject.",
    Why.OWN_SCOPE: "It is in their own scope.",
    Why.THEIR_FILE: "The document's title or opening names them, as their file would.",
    Why.CITES_REDACTED_TEXT: "It was drawn from text that is being erased.",
    Why.UNSCOPED: "It holds the name, but is shared by all scopes and may mean a namesake.",
    Why.OTHER_SPELLING: "It holds what may be the name in another spelling, script or order.",
    Why.TITLE_AND_SURNAME: "It holds a title and the surname, which a relative may share.",
    Why.INITIALS: "It holds the name shortened to initials.",
    Why.MAIL_NAME: "It holds an address or user name that could be made from the name.",
    Why.PHONE_NUMBER: "It holds a number that ends as their phone number does.",
    Why.SAME_CONTACT: "It holds a phone number or mail address that one of their memories holds too.",
    Why.DOUBTFUL_NAME: "It holds the name's words, but perhaps as plain words or as other people's names.",
    Why.PART_OF_NAME: "It holds a part of the name.",
    Why.MAYBE_OWN_SCOPE: "It is about nobody else by full name, and the scope may be theirs.",
}
