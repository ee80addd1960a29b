"""Connections to the Web API."""

import pytest

from bot.slack import client
from bot.slack.client import SlackClient, identify
from bot.slack.settings import SlackSettings
from qa_core import ThreadQAError
from tests.bot.slack.help_desk import VPN, VPN_ANSWER
from tests.slack_standin import Slack, text_of
from tests.slack_standin.tls import serving_context


@pytest.mark.parametrize(("seconds", "connections"), [(3600, 1), (0, 3)])
def test_a_connection_is_used_again_until_it_is_old(workspace, monkeypatch, seconds, connections):
    monkeypatch.setattr(client, "CONNECTION_SECONDS", seconds)
    caller = SlackClient(SlackSettings())
    caller.proxy = None  # whatever this machine's is
    for _ in range(3):
        caller.auth_test()

    assert len(workspace.callers) == connections


def test_calls_go_through_the_systems_proxy(workspace, monkeypatch):
    with Slack() as proxy:
        monkeypatch.setenv("HTTPS_PROXY", proxy.url)
        monkeypatch.setenv("no_proxy", "")
        identify(SlackClient(SlackSettings()))

    assert (len(proxy.calls), workspace.calls) == (1, [])


class TestOverTls:
    @pytest.fixture
    def tls(self, kb, tmp_path, monkeypatch):
        kb.live.models()  # any download needs the usual authorities
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
        return serving_context(tmp_path / "authority.pem")

    def test_a_mention_and_a_command_are_answered(self, help_desk, slack):
        [reply] = slack.replies(slack.mention("UANN", "CHELP", VPN))
        slack.command("UANN", "CHELP", VPN)

        assert VPN_ANSWER in text_of(reply)
        assert VPN_ANSWER in text_of(slack.ephemerals[-1])

    def test_an_unknown_certificate_is_not_sent_the_token(self, workspace, monkeypatch):
        monkeypatch.delenv("SSL_CERT_FILE")

        with pytest.raises(ThreadQAError, match=r"Cannot reach Slack.*certificate verify failed"):
            identify(SlackClient(SlackSettings()))
        assert workspace.calls == []
