import pytest

from qa_core.errors import ThreadQAError
from qa_core.ingest.links import Address, checked_base_url

SITE = "https://example.org/handbook/"
NOTION_ID = "0123456789abcdef" * 2


@pytest.mark.parametrize(
    ("address", "url"),
    [
        (Address("hr/leave.md", SITE), SITE + "hr/leave/"),
        (Address("hr/index.md", SITE), SITE + "hr/"),
        (Address("README.md", SITE), SITE),
        (Address("hr/leave.md", SITE, "/time-off/"), SITE + "time-off/"),
        (Address("Pay slips.pdf", SITE), SITE + "Pay%20slips.pdf"),
        (Address("a.md", "https://github.com/acme/docs/blob/main/"), "https://github.com/acme/docs/blob/main/a.md"),
        (Address(f"HR/Leave {NOTION_ID}.md", "https://www.notion.so/"), f"https://www.notion.so/{NOTION_ID}"),
        (Address("hr/leave.md"), None),
    ],
)
def test_where_a_file_is_published(address, url):
    assert address.url == url


@pytest.mark.parametrize(
    ("href", "url"),
    [
        ("pay.md#dates", SITE + "hr/pay/#dates"),
        ("#top", SITE + "hr/leave/#top"),
        ("/it/vpn/", SITE + "it/vpn/"),
        ("/handbook/it/", SITE + "it/"),
        ("mailto:hr@example.org", "mailto:hr@example.org"),
        ("javascript:void(0)", None),
        ("http://[broken", None),
    ],
)
def test_where_a_link_leads(href, url):
    assert Address("hr/leave.md", SITE).resolve(href) == url


def test_a_base_url_needs_a_scheme():
    with pytest.raises(ThreadQAError, match="not a web address"):
        checked_base_url("wiki.example.org")
