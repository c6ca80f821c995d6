def walk(api, path="/memories", limit=1, between=lambda seen: None, **query):
    """All items of a list, or their ids. `between` is called between two pages."""
    seen, cursor = [], {}
    while True:
        page = api.get(path, limit=limit, **query, **cursor).raise_for_status().json()
        seen += [each["id"] if isinstance(each, dict) else each for each in page["items"]]
        if not page["next"]:
            return seen
        assert len(seen) < 500
        between(seen)
        cursor = {"cursor": page["next"]}
