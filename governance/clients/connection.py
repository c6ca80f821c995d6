"""HTTP for the client: time-outs, retries, problems and pages."""

import json
import math
import os
import random
import re
import secrets
import time
from collections.abc import Iterator, Mapping
from contextlib import aclosing, closing
from email.utils import parsedate_to_datetime
from typing import IO, Any
from urllib.parse import quote

import anyio
import httpx
from pydantic_core import to_jsonable_python

from . import bridge
from .errors import ApiError, Misconfigured, Unreachable

DEFAULT_URL = "http://127.0.0.1:8000"
_LARGEST_PAGE = 500
_SHORTEST_WAIT = 0.1
_PAUSES = (0.2, 0.5, 1.0)  # before each retry of a request that got no answer
_KEY_SECONDS = 600  # well within the time for which the server knows an Idempotency-Key
_NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)
_OF_A_GATEWAY = (502, 503, 504)
_SAYS_NOTHING_OF_EARLIER = (401, 429, 500, 503)
_DOUBT = "The request may or may not have taken effect."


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
    def __init__(
        self,
        http: httpx.Client | httpx.AsyncClient,
        url: str | None,
        token: str | None,
        max_retry_wait: float,
    ) -> None:
        """With an asynchronous `http`, call its methods through `bridge.run`."""
        self.http = http
        self.url = server_url(url)
        self.max_retry_wait = max_retry_wait
        token = os.environ.get("MEMDOCKET_TOKEN", "") if token is None else token
        self._headers = {"authorization": f"Bearer {checked_token(token)}"}

    def with_token(self, token: str) -> "Connection":
        return Connection(self.http, self.url, token, self.max_retry_wait)

    def sleep(self, seconds: float) -> None:
        if isinstance(self.http, httpx.Client):
            time.sleep(seconds)
        else:
            bridge.wait_for(anyio.sleep(seconds))

    def close(self) -> None:
        if isinstance(self.http, httpx.Client):
            self.http.close()
        else:
            bridge.wait_for(self.http.aclose())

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
        self._answer("GET", path, _query(query), file=file)

    def _answer(
        self,
        method: str,
        path: str,
        params: dict[str, Any] | None = None,
        body: bytes | None = None,
        file: IO[bytes] | None = None,
    ) -> httpx.Response:
        response = self._persist(self._request(method, path, params, body), file)
        if not response.is_success:
            answer = self._json(response)
            if "code" in answer:  # a write that could not be judged has an outcome too, but is a failure
                raise ApiError(response.status_code, answer, _retry_after(response))
            if "outcome" not in answer:
                raise self._foreign(response)
        return response

    def _request(
        self, method: str, path: str, params: dict[str, Any] | None, body: bytes | None
    ) -> httpx.Request:
        headers = dict(self._headers)
        if body:
            headers |= {"content-type": "application/json", "idempotency-key": secrets.token_hex(16)}
            if seconds := self.http.timeout.read:  # the rest is for the work in hand and the commit
                headers["prefer"] = f"wait={int(seconds / 3)}"
        try:
            url = f"{self.url}/api/v1{path}"
            return self.http.build_request(method, url, params=params, content=body, headers=headers)
        except httpx.InvalidURL as error:
            raise ApiError(422, {"code": "invalid", "detail": "An id or a filter is too long."}) from error

    def _persist(self, request: httpx.Request, file: IO[bytes] | None) -> httpx.Response:
        """Send it until it is answered. Every copy has the same key, so the server carries out only one."""
        patience, in_doubt = self.max_retry_wait, False
        pauses = iter(() if file else _PAUSES)  # a file may have the first part of the answer already
        while True:
            started = time.monotonic()
            try:
                response = self._exchange(request, file)
            except httpx.HTTPError as error:
                in_doubt |= request.method != "GET" and not isinstance(error, _NEVER_SENT)
                patience = min(patience, _KEY_SECONDS) - (time.monotonic() - started)
                if (wait := next(pauses, math.inf) * random.uniform(1, 1.5)) > patience:  # noqa: S311
                    raise self._unanswered(error, in_doubt) from error
            else:
                asked = _retry_after(response)
                if asked is None or asked > patience:
                    if in_doubt and response.status_code in _SAYS_NOTHING_OF_EARLIER:
                        cause = f"answered a retry with {response.status_code}"
                        raise Unreachable(f"Memdocket at {self._shown_url} {cause}. {_DOUBT}")
                    return response
                wait, patience = asked, patience - (time.monotonic() - started if in_doubt else 0)
            patience -= wait
            self.sleep(wait)

    def _exchange(self, request: httpx.Request, file: IO[bytes] | None) -> httpx.Response:
        if isinstance(self.http, httpx.Client):
            response = _send(self.http, request, file)
        else:
            response = bridge.wait_for(_send_async(self.http, request, file))
        if response.status_code in _OF_A_GATEWAY and not _is_problem(response):
            response.raise_for_status()
        return response

    def _unanswered(self, error: httpx.HTTPError, in_doubt: bool) -> Unreachable:
        if isinstance(error, httpx.HTTPStatusError):
            said = str(self._foreign(error.response))
        elif isinstance(error, httpx.ConnectError | httpx.ConnectTimeout):
            advice = "Check MEMDOCKET_URL, and that `memdocket serve` is running."
            said = f"Cannot reach Memdocket at {self._shown_url} ({error}). {advice}"
        else:
            said = f"Memdocket at {self._shown_url} did not answer ({type(error).__name__})."
        return Unreachable(f"{said} {_DOUBT}" if in_doubt else said)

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


def _send(http: httpx.Client, request: httpx.Request, file: IO[bytes] | None) -> httpx.Response:
    with closing(http.send(request, stream=True)) as response:
        if file and response.is_success:
            for chunk in response.iter_bytes():
                file.write(chunk)
        else:
            response.read()
    return response


async def _send_async(
    http: httpx.AsyncClient, request: httpx.Request, file: IO[bytes] | None
) -> httpx.Response:
    async with aclosing(await http.send(request, stream=True)) as response:
        if file and response.is_success:
            async for chunk in response.aiter_bytes():
                file.write(chunk)
        else:
            await response.aread()
    return response


def _is_problem(response: httpx.Response) -> bool:
    try:
        return "code" in response.json()
    except (ValueError, TypeError):
        return False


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
