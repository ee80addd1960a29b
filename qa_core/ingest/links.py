"""Where a file is published, and where its links lead."""

import posixpath
import re
from dataclasses import dataclass
from urllib.parse import quote, unquote, urljoin, urlsplit

from qa_core.errors import ThreadQAError

SCHEMES = ("http", "https", "mailto", "tel", "slack")
_MARKDOWN_PAGE = re.compile(r"(?:(?:^|(?<=/))(?:_?index|readme))?\.(?:md|mdx|markdown)$", re.IGNORECASE)
_NOTION_PAGE = re.compile(r" ([0-9a-f]{32})\.(?:md|html)$")


@dataclass(frozen=True)
class Address:
    name: str  # the file's path below its source
    base_url: str | None = None
    permalink: str | None = None

    @property
    def url(self) -> str | None:
        return self.resolve(urljoin("/", self.permalink)) if self.permalink else self._published(self.name)

    def section(self, anchor: str | None) -> str | None:
        url = self.url
        return f"{url}#{quote(anchor, safe='=%')}" if url and anchor else url

    def resolve(self, href: str) -> str | None:
        """An absolute address that is safe to show, if there is one."""
        href = href.strip().replace(" ", "%20")
        try:
            target = urlsplit(href)
        except ValueError:
            return None
        if target.scheme or target.netloc:
            return urljoin("https:", href) if not target.scheme else href if target.scheme in SCHEMES else None
        if not self.base_url or not href:
            return None
        path = unquote(target.path)
        if _MARKDOWN_PAGE.search(path) or _NOTION_PAGE.search(path):
            name = posixpath.normpath(posixpath.join(posixpath.dirname(self.name), path)).lstrip("/")
            return urljoin(self._published(name) or "", target._replace(path="").geturl())
        if path.startswith("/"):
            inside = path.startswith(urlsplit(self.base_url).path)
            return urljoin(self.base_url, href if inside else "." + href)
        return urljoin(self.url or "", href)

    def _published(self, name: str) -> str | None:
        if not self.base_url:
            return None
        if notion := _NOTION_PAGE.search(name):
            return self.base_url + notion[1]
        # A code host shows the file itself; a site generator makes a folder of it.
        if "/blob/" not in self.base_url and _MARKDOWN_PAGE.search(name):
            name = posixpath.join(_MARKDOWN_PAGE.sub("", name), "")
        return self.base_url + quote(name)


def checked_base_url(url: str) -> str:
    if not re.fullmatch(r"https?://[^\s/?#\[\]]+[^\s?#]*", url):
        raise ThreadQAError(f"The base URL {url!r} is not a web address. Give one like https://handbook.example.com/.")
    return url.rstrip("/") + "/"
