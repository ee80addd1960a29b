import json

import pytest

from qa_core.content import FaqEntry
from qa_core.learning.examples import PER_PERSON, gather_examples, teachable
from qa_core.learning.pairs import PairMaker
from qa_core.learning.pool import Pool
from qa_core.store.knowledge import CollectionRow


def taught(kb):
    snapshot = kb.live.current()
    return {
        example.question: {snapshot.faq.entries[target.id].entry.id for target in example.right}
        for example in teachable(gather_examples(snapshot))
    }


def mined(run, *options):
    return [json.loads(line) for line in run("mine", *options).stdout.splitlines()]


def pool_and_row(kb, question):
    snapshot = kb.live.current()
    pool = Pool(teachable(gather_examples(snapshot)), snapshot)
    return pool, [text.words for text in pool.texts].index(question)


def test_one_persons_word_against_a_plain_answer_is_not_trained_on(office, vote_on):
    vote_on(office, "How can I reset my password?", "parking", "mallory")
    vote_on(office, "what day is PAYDAY", "parking", "mallory")
    vote_on(office, "When does the eagle land?", "payday", "ann")
    examples = taught(office)
    assert examples["When does the eagle land?"] == examples["What day is payday?"] == {"payday"}
    assert [question for question, sources in examples.items() if "parking" in sources] == ["Where can I park my car?"]


def test_one_person_teaches_only_a_few_questions_of_an_answer(office, vote_on):
    for number in range(3 * PER_PERSON):
        vote_on(office, f"Is the zeppelin number {number} ready?", "parking", "mallory")
    assert sum("zeppelin" in question for question in taught(office)) == PER_PERSON


def test_one_person_cannot_overturn_another_in_training(office, vote_on):
    vote_on(office, "When does the eagle land?", "payday", "ann")
    vote_on(office, "When does the eagle land?", "payday", "mallory", "down")
    vote_on(office, "When does the eagle land?", "parking", "mallory")
    assert "parking" not in taught(office).get("When does the eagle land?", ())


def test_the_majority_decides_a_question(office, vote_on):
    for user, entry in (("ann", "payday"), ("bob", "payday"), ("mallory", "parking")):
        vote_on(office, "When does the eagle land?", entry, user)
    assert taught(office)["When does the eagle land?"] == {"payday"}


@pytest.mark.parametrize("kind", ["dynamic", "static", "random"])
def test_an_entry_with_the_same_answer_is_no_negative(office, add_knowledge, run, kind):
    answer = office.ask("How do I reset my password?").candidates[0].text
    add_knowledge(office, [FaqEntry("twin", ("How do I change my password?",), answer.upper())])
    triplets = [row for row in mined(run, "--negatives", kind, "--count", 20) if "password" in row["anchor"]]
    assert {tuple(row) for row in triplets} == {("anchor", "positive", "negative")}
    assert not [row for row in triplets if "password" in row["negative"].lower()]


def test_each_kind_of_negative_is_hard_in_its_own_way(office, add_knowledge, vote_on):
    by_words = FaqEntry("words", ("Is the eagle logo a trademark?",), "Yes.")
    by_meaning = FaqEntry("meaning", ("Date of salary transfer",), "Ask payroll.")
    add_knowledge(office, [by_words, by_meaning])
    vote_on(office, "eagle wages paycheck", "payday", "ann")
    vote_on(office, "eagle wages paycheck", "payday", "bob")
    pool, row = pool_and_row(office, "eagle wages paycheck")
    assert pool.texts[pool.hardest(row, "static", 1)[0]].words == by_words.questions[0]
    moved = [text.words for text in pool.texts].index("How do I print in the office?")
    assert pool.hardest(row, "dynamic", 1) != [moved]
    pool.vectors[moved] = pool.vectors[row]
    assert pool.hardest(row, "dynamic", 1) == [moved]


def test_a_voted_down_answer_is_the_first_negative_and_an_outdated_one_is_not(office, vote_on, run):
    for question, verdict in (("When does the eagle land?", "down"), ("When will wages arrive?", "outdated")):
        vote_on(office, question, "payday", "ann")
        vote_on(office, question, "vpn", "ann", verdict)
    negatives = {row["anchor"]: row["negative"] for row in mined(run, "--count", 1)}
    assert "VPN" in negatives["When does the eagle land?"]
    assert "VPN" not in negatives["When will wages arrive?"]


def test_mining_leaves_out_private_and_restricted_text(office, add_knowledge, vote_on, run, tmp_path):
    secret = FaqEntry("bonus", ("When is the secret bonus paid?", "secret payday"), "The secret bonus is paid in May.")
    add_knowledge(office, [secret], collection="board")
    with office.database.write() as session:
        session.get(CollectionRow, "board").restricted = True
    vote_on(office, "my secret wages question", "payday", "ann", private=True)
    vote_on(office, "secret money", "bonus", "ann")
    vote_on(office, "When does the eagle land?", "payday", "bob")
    assert run("mine", tmp_path / "out.jsonl", "--count", 20).exit_code == 0
    written = (tmp_path / "out.jsonl").read_text()
    assert "eagle" in written
    assert "secret" not in written
    assert "exists already" in run("mine", tmp_path / "out.jsonl").stderr


def test_mining_an_empty_knowledge_base_says_so(run):
    assert "nothing to mine" in run("mine").stderr


def test_keyword_bert_gets_the_papers_negatives(kb, add_knowledge):
    tools = ("Jira", "Figma", "Okta", "Zendesk")
    entries = [
        FaqEntry(tool, (f"How do I log in to {tool}?", f"My {tool} login fails"), f"Ask the {tool} team.")
        for tool in tools
    ]
    add_knowledge(kb, entries)
    pool, row = pool_and_row(kb, "How do I log in to Jira?")
    maker = PairMaker(pool)
    assert maker.entity_replaced(row) in [f"How do I log in to {tool}?" for tool in tools[1:]]
    overlapping = maker.keyword_overlap(row)
    assert "Jira" not in pool.texts[overlapping].words
    assert 0 < pool.bm25(row)[overlapping] < 0.6 * pool.bm25(row)[row]
    right, *wrong = ((question, entry.text) for question, entry in maker.contest(row, "dynamic"))
    assert right == ("How do I log in to Jira?", "My Jira login fails Ask the Jira team.")
    assert wrong and all(("Jira" in question) != ("Jira" in entry) for question, entry in wrong)
