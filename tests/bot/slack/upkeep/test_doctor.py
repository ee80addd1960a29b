import pytest

from qa_core.content import FaqEntry


@pytest.fixture
def doctor(workspace, run):
    """The exit status, and the output's lines by their topic."""

    def doctor():
        result, lines = run("doctor"), {}
        for line in result.stdout.splitlines():
            topic = line[8:].partition(":")[0]
            lines[topic] = lines.get(topic, "") + line
        return result.exit_code, lines

    return doctor


@pytest.mark.parametrize("transport", ["socket", "http"])
def test_a_sound_set_up_passes(doctor, kb, add_knowledge, monkeypatch):
    add_knowledge(kb, [FaqEntry("lunch", ("Is lunch free?",), "Yes.")])
    monkeypatch.setenv("THREADQA_EDITORS", "UBOB")
    status, lines = doctor()
    assert status == 0
    assert [line.split()[0] for line in lines.values()] == ["ok"] * 9


@pytest.mark.parametrize(
    ("variable", "value", "topic", "remedy"),
    [
        ("SLACK_BOT_TOKEN", "", "Bot token", "OAuth & Permissions"),
        ("SLACK_BOT_TOKEN", "xoxb-wrong", "Bot token", "invalid_auth"),
        ("SLACK_APP_TOKEN", "xapp-wrong", "Connection", "connections:write"),
        ("SLACK_APP_TOKEN", "", "Connection", "SLACK_SIGNING_SECRET"),
        ("DATABASE_URL", "mysql://db", "Database", "postgres://"),
        ("THREADQA_EDITORS", "@ann", "Settings", "member id"),
        ("THREADQA_EDITORS", "UGUEST", "Editors", "is a guest"),
        ("THREADQA_EDITORS", "UNOBODY", "Editors", "does not know UNOBODY"),
    ],
)
def test_a_wrong_setting_is_named_with_its_remedy(doctor, monkeypatch, variable, value, topic, remedy):
    monkeypatch.setenv(variable, value)
    status, lines = doctor()
    assert status == 1
    assert [name for name, line in lines.items() if line.startswith("problem")] == [topic]
    assert remedy in lines[topic]


def test_models_that_cannot_be_stored_are_a_problem(doctor, monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("THREADQA_CACHE", str(tmp_path / "file"))
    status, lines = doctor()
    assert status == 1
    assert "Set THREADQA_CACHE" in lines["Models"]


def test_missing_scopes_and_invitations_are_found(doctor, workspace, run):
    workspace.scopes.discard("files:read")
    workspace.add_channel("CLEGAL", ["UBOB"], private=True, with_bot=False)
    run("collections", "add", "legal", "--only-in", "CLEGAL")
    status, lines = doctor()
    assert status == 1
    assert "Missing: files:read." in lines["Scopes"]
    assert "CLEGAL may read 'legal', but the bot is not in it. Type /invite" in lines["Channels"]
    assert "knows nothing yet" in lines["Knowledge"]
