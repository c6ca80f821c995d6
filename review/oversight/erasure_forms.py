"""Naming what to erase, and confirming it."""

from typing import Any

from django import forms

from governance import inputs
from governance.errors import Invalid
from governance.queries.closure import Target
from governance.rules import names
from review.oversight.common import lines, split

CONFIRMATION = "erase"


class TargetForm(forms.Form):
    subject = forms.CharField(label="Whole name", required=False, help_text="Case and accents do not matter.")
    aliases = forms.CharField(
        required=False, widget=lines(2), help_text="Other names, handles or addresses, one on each line."
    )
    scope = forms.CharField(required=False, help_text="Leave it empty to look wherever the name stands.")
    whole_scope = forms.BooleanField(
        label="Erase everything in this scope instead of one name", required=False
    )

    def clean_aliases(self) -> list[str]:
        aliases = split(self.cleaned_data["aliases"])
        for alias in aliases:
            try:
                inputs.parse(Target, {"subject": alias})
            except Invalid as problem:
                raise forms.ValidationError(f"“{alias[:40]}” {problem.message.partition(': ')[2]}.") from None
        return aliases

    def target(self, before: Target | None) -> Target:
        """With the candidate that was chosen `before`, unless the name or the scope is now another."""
        given: dict[str, Any] = {name: value for name, value in self.cleaned_data.items() if value}
        if before:
            given["reason"] = before.reason
            same_name = names.key(given.get("subject", "")) == names.key(before.subject or "")
            if same_name and given.get("scope") == (before.scope or None) and "whole_scope" not in given:
                given |= {"subject_id": before.subject_id, "scope": before.scope}
        person = given.get("subject") or given.get("subject_id")
        if bool(person) == ("whole_scope" in given):
            raise Invalid("Give a name, or tick the box to erase a whole scope, but not both.")
        if not person and "scope" not in given:
            raise Invalid("scope: say which one to erase")
        if not person and "aliases" in given:
            raise Invalid("aliases: they go with a name, not with a whole scope")
        return inputs.parse(Target, given)


class ConfirmForm(forms.Form):
    reason = forms.CharField(
        required=False, widget=lines(2), help_text="Kept for the audit, with names and secrets taken out."
    )
    confirmation = forms.CharField(label=f"Type “{CONFIRMATION}” to confirm")

    def clean_confirmation(self) -> None:
        if self.cleaned_data["confirmation"].casefold() != CONFIRMATION:
            raise forms.ValidationError(f"Nothing was erased. Type the word “{CONFIRMATION}”.")
