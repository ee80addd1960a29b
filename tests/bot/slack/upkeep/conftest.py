import pytest

from qa_core.content import FaqEntry
from qa_core.curation.collections import add_collection
from qa_core.curation.curator import Curator
from qa_core.curation.finding import list_entries


@pytest.fixture
def slack(workspace, start_bot, kb, add_knowledge, monkeypatch):
    """UADMIN and UED are editors. Only CHR, which has UADMIN and UBOB, may read the collection "people"."""
    with kb.database.write() as session:
        add_collection(session, "people", restricted=True, channels=["CHR"])
    add_knowledge(kb, [FaqEntry("vpn", ("How do I get VPN access?",), "Request it in the IT portal.")])
    add_knowledge(
        kb, [FaqEntry("severance", ("How much is severance pay?",), "Nine zebra weeks.")], collection="people"
    )
    workspace.add_user("UED")
    workspace.channels["CHELP"].members.add("UED")
    monkeypatch.setenv("THREADQA_EDITORS", "UED, UGUEST")
    start_bot()
    return workspace


@pytest.fixture
def faq(kb):
    """The live entries, by first question."""
    return lambda: {row.questions[0]: row for row in list_entries(Curator(kb, "test"))}


@pytest.fixture
def press(slack):
    """Presses buttons one after another, in the open modal or else on Home, and gives what is then in front."""

    def press(user, *labels, nth=0):
        for label in labels:
            slack.click(user, slack.modal(user) or slack.home(user) or slack.open_home(user), label, nth)
        return slack.modal(user) or slack.home(user)

    return press


@pytest.fixture
def send(slack):
    """Sends the open form, and gives the modal that follows."""

    def send(user, **values):
        slack.submit(user, values)
        return slack.modal(user)

    return send


@pytest.fixture
def close(slack):
    def close(user):
        slack.modals[user].clear()
        return slack.home(user)

    return close
