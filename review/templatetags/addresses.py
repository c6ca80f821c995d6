"""Links that hold no user text: `{% load addresses %}`."""

from typing import Any

from django import template

from review import addresses

register = template.Library()


@register.simple_tag
def address(url_name: str, /, *path: str, **given: Any) -> str:
    """Like `url`, with parameters: {% address "memories" subject=name %}."""
    return addresses.link(url_name, *path, **given)
