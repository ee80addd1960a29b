import json
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

from qa_core.content import FaqEntry

ENTRIES = [
    FaqEntry("pay", ("When is payday?",), "On the 25th, [bold]every[/bold] month.\x1b[2J"),
    FaqEntry("vpn", ("How do I get VPN access?",), "Ask in the portal."),
]


@pytest.fixture
def faq(kb, add_knowledge):
    add_knowledge(kb, ENTRIES)


def test_version_and_help(run):
    assert run("--version").stdout == f"threadqa {version('threadqa')}\n"
    listed = run("--help").stdout
    assert all(name in listed for name in ("import", "export", "ask", "chat", "demo", "serve", "manifest", "eval"))


def test_an_answer_is_printed_as_text_with_its_source(faq, run):
    printed = run("ask", "when's payday").stdout
    assert "On the 25th, [bold]every[/bold] month." in printed
    assert "FAQ: When is payday?" in printed
    assert "\x1b" not in printed


def test_a_thread_goes_on_across_commands_and_explains_itself(faq, run):
    run("ask", "How do I get VPN access?", "--thread", "t")
    printed = run("ask", "who approves it?", "--thread", "t", "--explain").stdout
    assert "Understood as: who approves it? (VPN access)" in printed
    assert all(part in printed for part in ("Keywords: VPN", "faq", "vpn", "the line for"))
    assert json.loads(run("ask", "When is payday?", "--json").stdout)["candidates"][0]["source"] == "pay"


@pytest.mark.parametrize(
    ("arguments", "message"), [((), "either a question"), (("",), "empty"), (("hi",), "threadqa import")]
)
def test_bad_input_is_one_line_and_a_failing_status(run, arguments, message):
    result = run("ask", *arguments)
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr
    assert result.stderr.count("\n") == 1


def test_the_stream_answers_line_by_line_and_outlives_bad_ones(faq):
    command = [Path(sys.executable).with_name("threadqa"), "ask", "--stream"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:

        def send(line):
            process.stdin.write((line if isinstance(line, bytes) else json.dumps(line).encode()) + b"\n")
            return json.loads(process.stdout.readline())

        for bad in (
            b"",
            b"{",
            b"\xff",
            [],
            {},
            {"question": []},
            {"question": ""},
            {"answer_id": "x", "user": "u", "vote": "up"},
        ):
            assert list(send(bad)) == ["error"]
        wordless = send({"question": "😳"})
        assert (wordless["kind"], "only emoji" in wordless["message"]) == ("none", True)
        reply = send({"question": "When is payday?", "thread": 7})
        assert reply["kind"] == "answer"
        assert {"source", "text", "span", "confidence"} <= set(reply["candidates"][0])
        assert send({"answer_id": reply["answer_id"], "user": "u", "vote": "down", "source": "vpn"}) == {"ok": True}
    assert process.returncode == 0


def test_chat_answers_and_takes_votes(faq, run):
    result = run("chat", input="+1\nHow do I get VPN access?\n+1\n/new\nwho approves it?\n/quit\n")
    assert "no answer to vote on" in result.stderr
    assert "Ask in the portal." in result.stdout
    assert "Noted." in result.stdout
    assert "Understood as" not in result.stdout


def test_the_demo_plays_a_thread_and_touches_no_real_database(run, settings, tmp_path, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", f"sqlite:///{tmp_path}/real.db")
    printed = " ".join(run("demo").stdout.split())
    assert all(part in printed for part in ("FAQ: How do I reset my password?", "Understood as", "I don't know"))
    assert "https://handbook.example.com/" in printed
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "content",
    [
        '{"question": "when do we get paid", "sources": ["pay"]}\n\n'
        '{"question": "When is payday?", "sources": ["vpn"]}\n'
        '{"question": "who won the cup", "sources": []}\n',
        "\ufeffOur tests\n\nQuestion;Source\nwhen do we get paid;pay\n;\nWhen is payday?;vpn\nwho won the cup;\n",
    ],
)
def test_eval_lists_the_misses_and_stores_nothing(faq, kb, run, tmp_path, content):
    (tmp_path / "questions").write_text(content, encoding="utf-8")
    printed = run("eval", tmp_path / "questions").stdout
    assert "Wrong: When is payday?\n  found pay" in printed
    assert "3 questions\n     top1  50.0%" in printed
    assert "cup" not in printed
    with kb.database.engine.connect() as connection:
        assert connection.exec_driver_sql("SELECT count(*) FROM turns").scalar() == 0


def test_eval_suggests_a_setting(faq, run, tmp_path):
    (tmp_path / "q.csv").write_text("question,sources\n" + "When is payday?,pay\nwho won the cup,\n" * 15)
    assert "set THREADQA_PRECISION=0." in " ".join(run("eval", tmp_path / "q.csv").stdout.split())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "Cannot read"),
        ("a,b\n1,2\n", "no header"),
        ('{"question": 1}', "line 1"),
        ("question,source\nhi,typo", "typo"),
    ],
)
def test_eval_names_what_is_wrong_with_a_file(faq, run, tmp_path, content, message):
    if content:
        (tmp_path / "q").write_text(content)
    result = run("eval", tmp_path / "q")
    assert result.exit_code == 1
    assert message in result.stderr
