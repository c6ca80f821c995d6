"""Held writes for tests of the console."""


def conflict(
    holder, challenger, key="city", old="The office is in Oslo.", new="The office is in Lima.", **more
):
    """The id of the review of `new` against `old`. The scope keeps it clear of other keys' texts."""
    holder.admit(old, key=key, scope=key)
    return hold(challenger, new, key=key, scope=key, **more)


def hold(source, text, **fields):
    result = source.write(text, **fields)
    assert result["outcome"] == "quarantined", result
    return result["review"]


def review_of(api, uid):
    return api.get(f"/reviews/{uid}").raise_for_status().json()
