"""What an admin or an agent may ask to have erased."""

from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, StrictBool, model_validator

from governance import inputs
from governance.models import ErasureContent, ErasureKind
from governance.rules import frozen

_INCLUDED = 10_000
_IDS_AND_FLAGS = {"subject_id", "whole_scope", "memory", "document", "include"}


def _has_words(name: str) -> str:
    if not frozen.words(name):
        raise ValueError("has no letter or digit to look for")
    return name


Name = Annotated[inputs.Label, AfterValidator(_has_words)]


class Target(inputs.Input):
    subject: Name | None = Field(None, description="The person's whole name.")
    aliases: list[Name] = Field([], max_length=64, description="Other names, handles or addresses.")
    subject_id: inputs.Id | None = Field(None, description="One of the candidates of an ambiguous name.")
    scope: inputs.LabelOrBlank | None = Field(
        None, description='Where to look: "" for unscoped records; left out, wherever the name stands.'
    )
    whole_scope: StrictBool = Field(False, description="Erase everything in `scope`.")
    memory: inputs.Id | None = Field(None, description="Erase this one memory.")
    document: inputs.Id | None = Field(None, description="Erase this one document.")
    include: list[inputs.Id] = Field(
        [], max_length=_INCLUDED, description="Ids from the preview's `possible` list to erase too."
    )
    reason: inputs.Reason = Field("", description="Kept for the audit, with the name taken out.")

    @model_validator(mode="after")
    def _names_one_thing(self) -> Self:
        person = self.subject or self.subject_id
        if sum(map(bool, (person, self.whole_scope, self.memory, self.document))) != 1:
            raise ValueError(
                "give one of `subject` (or `subject_id`), `whole_scope`, `memory` and `document`"
            )
        if self.whole_scope and not self.scope:
            raise ValueError("whole_scope: needs `scope`")
        if self.aliases and not person:
            raise ValueError("aliases: go with `subject` or `subject_id`")
        return self

    @property
    def kind(self) -> ErasureKind:
        if self.memory or self.document:
            return ErasureKind.MEMORY if self.memory else ErasureKind.DOCUMENT
        return ErasureKind.SCOPE if self.whole_scope else ErasureKind.SUBJECT

    def as_content(self) -> ErasureContent:
        rest = self.model_dump(include=_IDS_AND_FLAGS, exclude_defaults=True)
        rest["unscoped"] = self.scope == ""  # sealing keeps no empty values
        return ErasureContent(self.subject, list(self.aliases), self.scope, self.reason, rest)

    @classmethod
    def of(cls, content: ErasureContent) -> "Target":
        rest: dict[str, Any] = {
            name: value for name, value in content.target.items() if name in _IDS_AND_FLAGS
        }
        scope = "" if content.target.get("unscoped") else content.scope
        return cls.model_construct(
            subject=content.subject, aliases=content.aliases, scope=scope, reason=content.reason, **rest
        )
