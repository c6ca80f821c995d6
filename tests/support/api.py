"""The HTTP API as one token sees it, in this process or on a live server."""

import httpx


class Api:
    def __init__(self, token, url=None, actor=None):
        self.token, self.actor = token, actor
        transport = None
        if url is None:
            from review.project.wsgi import application

            transport = httpx.WSGITransport(app=application)
        self.http = httpx.Client(
            base_url=f"{url or 'http://127.0.0.1'}/api/v1",
            headers={"Authorization": f"Bearer {token}"},
            transport=transport,
            timeout=120,
            verify=False,  # plain HTTP on loopback; loading certificates is slow
            trust_env=False,
        )

    def get(self, path, **query):
        return self.http.get(path, params=query or None)

    def post(self, path, **body):
        return self.http.post(path, json=body)

    def items(self, path, **query):
        return self.get(path, **query).raise_for_status().json()["items"]

    def write(self, text, **fields):
        """The verdict, whatever the status."""
        return self.post("/memories", text=text, **fields).json()

    def write_all(self, writes):
        return self.post("/memories/batch", writes=writes).raise_for_status().json()["results"]

    def admit(self, text, **fields):
        """The id of a write that must be admitted."""
        result = self.write(text, **fields)
        assert result["outcome"] == "admitted", result
        return result["memory"]["id"]

    def live(self, key, **query):
        return sorted(memory["text"] for memory in self.items("/memories", key=key, **query))

    def status(self, memory, **query):
        return self.get(f"/memories/{memory}", **query).raise_for_status().json()["status"]

    def decide(self, review, choice, **fields):
        version = self.get(f"/reviews/{review}").raise_for_status().json()["version"]
        return self.post(f"/reviews/{review}/decision", choice=choice, version=version, **fields)


def codes(result):
    return [reason["code"] for reason in result["reasons"]]
