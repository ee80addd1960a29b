import json

import pytest

from qa_core.content import FaqEntry
from qa_core.curation.drafts import add_draft

VPN = FaqEntry("vpn", ("How do I get VPN access?",), "Request it in the IT portal.")
LEAVE = FaqEntry("leave", ("How many days of holiday do I have?",), "Twenty-five days a year.")


@pytest.fixture
def faq(kb, add_knowledge, run):
    add_knowledge(kb, entries=[VPN, LEAVE])
    return lambda *args, **options: run("faq", *args, **options)


def test_an_added_entry_answers_at_once_and_stops_when_deleted(faq, kb):
    question = "Where can I park my bicycle?"
    kb.ask(question)
    assert faq("add", "--id", "bikes", "-q", question, "-a", "-", input="In the **basement**.\n").exit_code == 0
    reply = kb.ask(question)
    assert (reply.kind, reply.candidates[0].text) == ("answer", "In the **basement**.")

    faq("delete", "bikes")
    assert "bikes" not in [found.source for found in kb.ask(question).candidates]
    assert "bikes" in faq("list", "--deleted").stdout

    faq("undo", "bikes")
    assert kb.ask(question).candidates[0].source == "bikes"


def test_history_leads_back_to_any_version(faq):
    faq("edit", "vpn", "-a", "Second.")
    faq("edit", "vpn", "-a", "Third.", "--add-question", "VPN?", "--always-person", "--owner", "U0IT")
    assert "always a person, owner U0IT\nQ: How do I get VPN access?\nQ: VPN?\nA: Third." in faq("show", "vpn").stdout

    first_change = faq("history", "vpn").stdout.splitlines()[2].split()[0]
    restored = faq("undo", "vpn", "--change", first_change).stdout
    assert restored == f"vpn in general\nQ: {VPN.questions[0]}\nA: {VPN.answer}\n"
    assert "A: Third." in faq("undo", "vpn").stdout


def test_a_near_duplicate_needs_force(faq):
    adding = ("add", "-q", "How can I get access to the VPN?", "-a", "Ask IT.")
    refused = faq(*adding)
    assert refused.exit_code == 1
    assert "'vpn' already answers" in refused.stderr
    assert faq(*adding, "--force").exit_code == 0


def test_search_and_filters(faq):
    def ids(*args):
        return [line.split()[0] for line in faq("list", *args).stdout.splitlines()[1:]]

    faq("edit", "leave", "--review-by", "2020-01-31")
    faq("edit", "vpn", "--review-by", "2999-01-31")
    assert ids() == ["vpn", "leave"]
    assert ids("PORTAL") == ["vpn"]
    assert ids("how much vacation do I get per year")[0] == "leave"
    assert ids("--due") == ["leave"]
    faq("edit", "leave", "--review-by", "")
    assert ids("--due") == []


def test_drafts_are_decided_together_or_not_at_all(faq, kb):
    with kb.database.write() as session:
        for topic in ("lunch", "parking"):
            add_draft(
                session,
                question=f"Is {topic} free?",
                answer="\x1b[2JYes.",
                collection="general",
                author=None,
                origin=topic,
            )
    listed = faq("drafts").stdout
    assert "Is lunch free?" in listed
    assert "\x1b" not in listed

    assert "Draft 9 is not waiting" in faq("approve", "1", "9").stderr
    assert "lunch" not in faq("list").stdout
    faq("approve", "1")
    faq("reject", "2")
    assert "lunch" in faq("list").stdout
    assert "parking" not in faq("list").stdout
    assert "Nothing is waiting" in faq("drafts").stdout


def test_two_sources_may_share_an_id(run, tmp_path):
    for name in ("it", "hr"):
        (tmp_path / f"{name}.jsonl").write_text(
            json.dumps({"id": "1", "questions": [f"Who runs {name}?"], "answer": name})
        )
        run("import", str(tmp_path / f"{name}.jsonl"), "--collection", name)
    assert "1#1 (in it), 1#2 (in hr)" in run("faq", "delete", "1").stderr
    assert "A: hr" in run("faq", "show", "1#2").stdout


def test_an_edit_outlasts_an_import_until_it_is_undone(run, tmp_path):
    def import_answer(answer):
        (tmp_path / "faq.jsonl").write_text(json.dumps({"id": "vpn", "questions": VPN.questions, "answer": answer}))
        run("import", tmp_path / "faq.jsonl")
        return run("faq", "show", "vpn").stdout

    import_answer("Old.")
    run("faq", "edit", "vpn", "-a", "Mine.")
    assert "A: Mine." in import_answer("New.")
    assert "A: Old." in run("faq", "undo", "vpn").stdout
    assert "A: New." in import_answer("New.")


def test_restricting_a_collection_takes_effect_at_once(faq, run, kb):
    def found():
        return [candidate.source for candidate in kb.ask(LEAVE.questions[0]).candidates]

    run("collections", "add", "hr", "--owner", "U0HR")
    faq("edit", "leave", "--collection", "hr")
    assert "leave" in found()
    run("collections", "set", "hr", "--only-in", "C0HR")
    assert "leave" not in found()
    assert "hr 1 0 full members of C0HR U0HR" in " ".join(run("collections", "list").stdout.split())
    run("collections", "set", "hr", "--everywhere")
    assert "leave" in found()


def test_a_channel_keeps_the_settings_that_are_not_named(run):
    assert "default" in run("channels", "list").stdout
    run("channels", "set", "C0IT", "--mode", "auto", "--owner", "U0A", "--owner", "S0B")
    run("channels", "set", "C0IT", "--tag-on-miss")
    assert "C0IT auto U0A S0B tags the owners on every miss" in " ".join(run("channels", "list").stdout.split())
    assert "U0A" not in run("channels", "set", "C0IT", "--owner", "").stdout


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (("faq", "show", "nope"), "no entry 'nope'"),
        (("faq", "edit", "vpn"), "Nothing to change"),
        (("faq", "edit", "vpn", "-a", " "), "answer is empty"),
        (("faq", "edit", "vpn", "-a", "x" * 100_001), "100,001 characters"),
        (("faq", "edit", "vpn", "-q", "???"), "has no words"),
        (("faq", "edit", "vpn", "--review-by", "31/01/2030"), "YYYY-MM-DD"),
        (("faq", "edit", "vpn", "--collection", "hrr"), "no collection 'hrr'"),
        (("faq", "undo", "vpn"), "no such change"),
        (("faq", "add", "--id", "vpn", "-q", "Is lunch free?", "-a", "No."), "already an entry 'vpn'"),
        (("collections", "add", "General"), "is taken"),
        (("collections", "set", "general", "--only-in", "#help-it"), "not a channel id"),
        (("channels", "set", "C0IT", "--owner", "@ann"), "not a Slack id"),
    ],
)
def test_bad_input_is_explained_and_changes_nothing(faq, run, args, message):
    result = run(*args)
    assert result.exit_code == 1
    assert message in result.stderr
    assert faq("show", "vpn").stdout == f"vpn in general\nQ: {VPN.questions[0]}\nA: {VPN.answer}\n"


def test_confirming_clears_flags_and_puts_off_the_review(faq, kb):
    faq("edit", "vpn", "--review-by", "2020-01-31")
    kb.vote(kb.ask(VPN.questions[0]).answer_id, "ann", "outdated")
    assert VPN.answer in faq("flagged").stdout
    assert "Its next review is on" in faq("confirm", "vpn").stdout
    assert "neither flagged nor due" in faq("confirm", "vpn").stderr
