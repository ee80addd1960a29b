import pytest

from qa_core import KnowledgeBase, ThreadQAError
from qa_core.content import Block, Document, FaqEntry, Prompt, Section

THREE = [
    FaqEntry(
        "vpn",
        ("How do I get VPN access?",),
        "Request it in the service portal, then install Tunnelblick and sign in with your work account.",
    ),
    FaqEntry(
        "leave",
        ("How much annual leave do I get?",),
        "Everyone has 25 days a year. Up to five unused days carry over to the next year.",
    ),
    FaqEntry(
        "expenses",
        ("How do I claim expenses?",),
        "Upload the receipt to Expensify within 30 days. Your manager approves it and you are repaid by payroll.",
    ),
]


def answered(kb, question, **options):
    reply = kb.ask(question, **options)
    return reply.candidates[0].source if reply.kind == "answer" else None


def test_three_entries_already_give_confident_answers(kb, add_knowledge):
    add_knowledge(kb, THREE)
    expected = {
        "i need access to the vpn": "vpn",
        "how many days of holiday do we have": "leave",
        "where do I upload receipts?": "expenses",
        "do unused days carry over?": "leave",
        "how do i cliam expneses": "expenses",
        "what is the capital of Peru?": None,
        "How do I get parking access?": None,
        "of the to": None,
        "+44 (20) 7946-0000 [*": None,
    }
    assert {question: answered(kb, question) for question in expected} == expected


def test_many_phrasings_do_not_outscore_a_better_match(kb, add_knowledge):
    opens = ("When does enrolment open?", "when does the enrolment open", "What day does enrolment open?",
             "When will enrolment open?", "When is enrolment opening?")  # fmt: skip
    entries = [
        FaqEntry("opens", opens, "On 1 November."),
        FaqEntry("closes", ("When does enrolment close?",), "On 30 November."),
        FaqEntry("canteen", ("When does the canteen open?",), "At eight."),
    ]
    add_knowledge(kb, entries)
    expected = {
        "when does enrolment close": "closes",
        "when is enrolment closing?": "closes",
        "enrolment closes when?": "closes",
        "enrolment opens when?": "opens",
        "what time does the canteen open": "canteen",
    }
    assert {question: answered(kb, question) for question in expected} == expected


def test_acronyms_that_are_also_stop_words_match_in_lower_case(kb, add_knowledge):
    entries = [
        FaqEntry("it", ("How do I contact IT?",), "Write to the IT desk."),
        FaqEntry("hr", ("How do I contact HR?",), "Write to the HR desk."),
        FaqEntry("who", ("What does the WHO advise?",), "The WHO advises washing hands."),
        FaqEntry("cdc", ("What does the CDC advise?",), "The CDC advises staying home."),
    ]
    add_knowledge(kb, entries)
    assert answered(kb, "how can i contact it") == "it"
    assert answered(kb, "what does who advise") == "who"
    assert "it" in kb.ask("how can i contact it").explanation.keywords


def test_a_synonym_finds_the_entry_and_costs_its_own_words_nothing(kb, tmp_path):
    faq = tmp_path / "faq.jsonl"
    faq.write_text(
        '{"id": "pay", "questions": ["How do I log in to Workday?"], "answer": "Use single sign-on."}\n'
        '{"id": "code", "questions": ["How do I log in to GitHub?"], "answer": "Use your own account."}\n'
    )
    kb.import_paths(faq)
    before = kb.ask("how can I log in to workday").candidates[0].confidence
    assert answered(kb, "how can I log in to the mothership") is None
    faq.write_text(faq.read_text() + '{"synonyms": ["Workday", "mothership"]}\n')
    kb.import_paths(faq)
    assert answered(kb, "how can I log in to the mothership") == "pay"
    assert kb.ask("how can I log in to workday").candidates[0].confidence == pytest.approx(before, abs=0.02)


def test_keywords_and_acronyms_are_mined_from_the_teams_text(kb, add_knowledge):
    add_knowledge(
        kb, [*THREE, FaqEntry("pip", ("What is a performance improvement plan (PIP)?",), "Ninety days of goals.")]
    )
    keywords = kb.live.current().keywords
    assert kb.ask("is there a problem with Tunnelblick").explanation.keywords == ("Tunnelblick",)
    assert keywords.rewordings("am I on a PIP") == ["am I on a performance improvement plan"]


def test_other_scripts_match_by_their_words(kb, add_knowledge):
    entries = [
        FaqEntry("uk", ("Скільки днів відпустки?",), "Відпустка: 24 дні"),
        FaqEntry("uk-pay", ("Коли виплачують зарплату?",), "Зарплата двадцятого числа"),
        FaqEntry("ja", ("休暇の申請方法は？",), "人事部に連絡してください"),
        FaqEntry("ja-pay", ("給料日はいつですか？",), "毎月二十五日です"),
    ]
    add_knowledge(kb, entries)
    expected = {"днів відпустки": "uk", "коли зарплата": "uk-pay", "休暇を申請したい": "ja", "給料日は": "ja-pay"}
    assert {question: kb.ask(question).candidates[0].source for question in expected} == expected


def test_the_multilingual_setting_embeds_again_and_matches_across_languages(kb, add_knowledge, settings):
    add_knowledge(
        kb, THREE, [Document("pets", "Pets", (Section((), (Block("paragraph", "Dogs are welcome in the office."),)),))]
    )
    kb.warm_up()
    with KnowledgeBase(settings.model_copy(update={"language": "multilingual", "encoder": None})) as multilingual:
        reply = multilingual.ask("Wie viel Jahresurlaub bekomme ich?")
        assert reply.candidates[0].source == "leave"
        assert reply.kind != "none"
        assert not {"rerank", "read"} & {stage.name for stage in reply.explanation.stages}
        assert multilingual.ask("¿Puedo traer mi perro a la oficina?").candidates[0].source == "pets"


def test_a_context_only_entry_answers_only_after_its_prompt(kb, add_knowledge):
    parent = FaqEntry("printer", ("How do I add a printer?",), "Which system?", prompts=(Prompt("On a Mac", "mac"),))
    add_knowledge(kb, [*THREE, parent, FaqEntry("mac", ("On a Mac",), "Open Printers.", context_only=True)])
    assert "mac" not in [candidate.source for candidate in kb.ask("On a Mac").candidates]
    kb.ask("How do I add a printer?", thread="t")
    assert answered(kb, "on a mac", thread="t") == "mac"
    assert answered(kb, "On a Mac", entry="mac") == "mac"
    with pytest.raises(ThreadQAError, match="no longer"):
        kb.ask("On a Mac", entry="mac", collections=[])


def test_no_document_outranks_an_entry_that_is_always_for_a_person(kb, add_knowledge):
    entry = FaqEntry("harassment", ("I am being harassed by a colleague",), "Call Dana.", always_person=True)
    text = "To report harassment by a colleague, fill in form H1."
    add_knowledge(
        kb,
        [*THREE, entry],
        [Document("policy", "How to report harassment", (Section((), (Block("paragraph", text),)),))],
    )
    reply = kb.ask("How do I report harassment by a colleague?")
    assert reply.candidates[0].always_person
    assert reply.kind != "none"
