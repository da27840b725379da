"""Fetching one URL into a file, within limits of time and size. urllib3 does the retrying."""

import time
import urllib.request
from io import BufferedIOBase
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit

import urllib3
from urllib3.exceptions import HTTPError, InvalidHeader, MaxRetryError

from motifgraph._runtime.files import check_size
from motifgraph.errors import InputError

#: Seconds without an answer, seconds for a whole file, and the longest Retry-After that is waited for.
TIMEOUT, DEADLINE, LONGEST_WAIT = 30.0, 1800.0, 60.0
#: Seconds before each further attempt, unless the server names a time.
PAUSES = (1.0, 4.0)
_WORTH_ANOTHER_TRY = (408, 429, 500, 502, 503, 504)
_MAX_REDIRECTS = 10


class _Retry(urllib3.Retry):
    def get_backoff_time(self) -> float:
        # By itself, urllib3 would make its second attempt at once.
        return PAUSES[len(self.history) - 1]

    def parse_retry_after(self, retry_after: str) -> float:
        try:
            seconds = super().parse_retry_after(retry_after)
        except InvalidHeader:
            return 0
        if seconds > LONGEST_WAIT:
            raise ConnectionError(f"the server is busy, and asks for a wait of over {LONGEST_WAIT:.0f} s")
        return seconds


def save_url(url: str, path: Path) -> None:
    """Raises FileNotFoundError if a web server has no such file, and another OSError for other failures.

    A malformed URL is a ValueError, and a download past the limits an InputError.
    """
    if not _is_web(url):
        with urllib.request.urlopen(url, timeout=TIMEOUT) as response:
            return _save(response, path)
    try:
        _save_from_web(url, path)
    except HTTPError as error:
        if isinstance(error, ValueError):
            raise
        raise ConnectionError(error.reason if isinstance(error, MaxRetryError) else error) from None


def _is_web(url: str) -> bool:
    return urlsplit(url).scheme in ("http", "https")


def _save_from_web(url: str, path: Path) -> None:
    retries: urllib3.Retry = _Retry(len(PAUSES), status_forcelist=_WORTH_ANOTHER_TRY)
    for _ in range(_MAX_REDIRECTS + len(PAUSES) + 1):
        # Redirects are followed here, since they are no failures, and each address may have its own proxy.
        with (
            _connections(url) as pool,
            pool.request(
                "GET", url, retries=retries, redirect=False, preload_content=False, decode_content=False
            ) as response,
        ):
            retries = response.retries or retries
            if location := response.get_redirect_location():
                url = urljoin(url, location)
                continue
            if response.status != 200:
                kind = FileNotFoundError if response.status == 404 else ConnectionError
                raise kind(f"HTTP error {response.status}: {response.reason}")
            try:
                return _save(response, path)
            except HTTPError as error:
                # The body is streamed, so its failures come after urllib3 has returned.
                retries = retries.increment("GET", url, error=error)
        retries.sleep()
    raise ConnectionError("too many redirects")


def _connections(url: str) -> urllib3.PoolManager:
    """Through the proxy that the environment names for this address, which urllib3 does not look up."""
    target = urlsplit(url)
    address = urllib.request.getproxies().get(target.scheme)
    if not address or urllib.request.proxy_bypass(target.netloc):
        return urllib3.PoolManager(timeout=TIMEOUT)
    proxy = urlsplit(address if "://" in address else f"http://{address}")
    login, _, host = proxy.netloc.rpartition("@")
    headers = urllib3.make_headers(proxy_basic_auth=unquote(login) or None)
    return urllib3.ProxyManager(f"{proxy.scheme}://{host}", proxy_headers=headers, timeout=TIMEOUT)


def _save(response: BufferedIOBase | urllib3.BaseHTTPResponse, path: Path) -> None:
    deadline = time.monotonic() + DEADLINE
    with path.open("wb") as stream:
        while block := response.read1(1 << 20):
            stream.write(block)
            check_size(stream.tell())
            if time.monotonic() > deadline:
                raise InputError(f"the download took over {DEADLINE:.0f} s")
