"""HTTP for the client: time-outs, retries that the server asks for, problems and pages."""

import json
import os
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from email.utils import parsedate_to_datetime
from typing import IO, Any
from urllib.parse import quote

import httpx
from pydantic_core import to_jsonable_python

from .errors import ApiError, Misconfigured, Unreachable

DEFAULT_URL = "http://127.0.0.1:8000"
_LARGEST_PAGE = 500
_SHORTEST_WAIT = 0.1


def server_url(given: str | None = None) -> str:
    url = (given or os.environ.get("MEMDOCKET_URL") or DEFAULT_URL).strip().rstrip("/")
    try:
        parsed = httpx.URL(url)
    except httpx.InvalidURL:
        parsed = httpx.URL()
    if parsed.scheme not in ("http", "https") or not parsed.host:
        raise Misconfigured(f"The server's address (MEMDOCKET_URL) must look like {DEFAULT_URL}.")
    return url.removesuffix("/api/v1")


def checked_token(token: str) -> str:
    if not (token := token.strip()):
        raise Misconfigured("There is no token. Set MEMDOCKET_TOKEN to one from `memdocket token create`.")
    if not re.fullmatch("[!-~]+", token):
        raise Misconfigured("The token holds a space or another character that no token has.")
    return token


def segment(value: str) -> str:
    """One step of a path, whatever it holds: an id of ".." must not reach another route."""
    return quote(value, safe="", errors="replace").replace(".", "%2E") or "-"


def given(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


class Connection:
    def __init__(self, http: httpx.Client, url: str, token: str, max_retry_wait: float) -> None:
        self.http = http
        self.url = url
        self.max_retry_wait = max_retry_wait
        self._headers = {"authorization": f"Bearer {checked_token(token)}"}

    def with_token(self, token: str) -> "Connection":
        return Connection(self.http, self.url, token, self.max_retry_wait)

    def get(self, path: str, **query: Any) -> Any:
        return self._json(self._answer("GET", path, params=_query(query)))

    def get_text(self, path: str, **query: Any) -> str:
        return self._answer("GET", path, params=_query(query)).text

    def post(self, path: str, /, **fields: Any) -> Any:
        # Half a character goes as a JSON escape, so that the server can name the field that holds it.
        text = json.dumps(given(fields), ensure_ascii=False, default=to_jsonable_python)
        return self._json(self._answer("POST", path, body=text.encode(errors="backslashreplace")))

    def items(self, path: str, limit: int | None, **query: Any) -> Iterator[Any]:
        """Up to `limit` items of a list, a page fetched only when the one before is used up."""
        cursor, count = None, 0
        while limit is None or count < limit:
            size = _LARGEST_PAGE if limit is None else min(limit - count, _LARGEST_PAGE)
            page = self.get(path, limit=size, cursor=cursor, **query)
            yield from page["items"]
            cursor, count = page["next"], count + len(page["items"])
            if cursor is None:
                return

    def download(self, path: str, file: IO[bytes], **query: Any) -> None:
        with (
            closing(self._answer("GET", path, _query(query), stream=True)) as response,
            self._reaching("GET"),
        ):
            for chunk in response.iter_bytes():
                file.write(chunk)

    def _answer(
        self,
        method: str,
        path: str,
        params: dict[str, Any] | None = None,
        body: bytes | None = None,
        stream: bool = False,
    ) -> httpx.Response:
        patience = self.max_retry_wait
        while not (response := self._send(method, path, params, body, stream)).is_success:
            wait = _retry_after(response)
            if wait is not None and wait <= patience:
                patience -= wait
                time.sleep(wait)
                continue
            answer = self._json(response)
            if "code" in answer:  # a write that could not be judged has an outcome too, but is a failure
                raise ApiError(response.status_code, answer, wait)
            if "outcome" not in answer:
                raise self._foreign(response)
            break
        return response

    def _send(
        self, method: str, path: str, params: dict[str, Any] | None, body: bytes | None, stream: bool
    ) -> httpx.Response:
        headers = self._headers | ({"content-type": "application/json"} if body else {})
        if body and (seconds := self.http.timeout.read):  # the rest is for the work in hand and the commit
            headers["prefer"] = f"wait={int(seconds / 3)}"
        with self._reaching(method):
            request = self.http.build_request(
                method, f"{self.url}/api/v1{path}", params=params, content=body, headers=headers
            )
            response = self.http.send(request, stream=stream)
            if not response.is_success:
                response.read()
            return response

    @contextmanager
    def _reaching(self, method: str) -> Iterator[None]:
        try:
            yield
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            advice = "Check MEMDOCKET_URL, and that `memdocket serve` is running."
            raise Unreachable(f"Cannot reach Memdocket at {self._shown_url} ({error}). {advice}") from error
        except httpx.InvalidURL as error:
            raise ApiError(422, {"code": "invalid", "detail": "An id or a filter is too long."}) from error
        except httpx.HTTPError as error:
            doubt = "" if method == "GET" else " The request may or may not have taken effect."
            cause = type(error).__name__
            raise Unreachable(f"Memdocket at {self._shown_url} did not answer ({cause}).{doubt}") from error

    def _json(self, response: httpx.Response) -> dict[str, Any]:
        try:
            answer = response.json()
        except ValueError:
            answer = None
        if not isinstance(answer, dict):
            raise self._foreign(response)
        return answer

    def _foreign(self, response: httpx.Response) -> Unreachable:
        return Unreachable(
            f"{self._shown_url} answered {response.status_code}, but not as Memdocket's API does. "
            "Check MEMDOCKET_URL and any proxy in between."
        )

    @property
    def _shown_url(self) -> str:
        return str(httpx.URL(self.url).copy_with(userinfo=b""))


def _query(fields: Mapping[str, Any]) -> dict[str, Any]:
    query = given(fields)
    for name, value in query.items():
        if isinstance(value, str) and re.search("[\ud800-\udfff]", value):  # no URL can carry one
            raise ApiError(422, {"code": "invalid", "detail": f"{name}: holds a lone surrogate"})
    return {name: to_jsonable_python(value) for name, value in query.items()}


def _retry_after(response: httpx.Response) -> float | None:
    """RFC 9110, 10.2.3: seconds, or a date."""
    value = response.headers.get("retry-after")
    if value is None or response.status_code not in (429, 503):
        return None
    try:
        seconds = int(value) if value.isdecimal() else parsedate_to_datetime(value).timestamp() - time.time()
    except ValueError:
        return None
    return max(seconds, _SHORTEST_WAIT)
