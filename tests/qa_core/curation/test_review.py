from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import date

import pytest

from qa_core import KnowledgeBase, Settings, ThreadQAError
from qa_core.curation import entries, finding, review
from qa_core.curation.collections import add_collection, list_collections
from qa_core.curation.curator import Curator
from qa_core.curation.drafts import DraftRow, add_draft

LUNCH = {"question": "Is lunch free?", "answer": "Yes.", "collection": "general", "author": "ann", "origin": "thread"}


@pytest.fixture
def curator(settings, database_url):
    with KnowledgeBase(Settings(database_url=database_url)) as kb:
        yield Curator(kb, "bob")


def test_a_decided_draft_keeps_no_text_and_is_not_proposed_again(curator):
    with curator.kb.database.write() as session:
        assert add_draft(session, **LUNCH)
        assert not add_draft(session, **LUNCH)
        review.reject(curator, session, 1)
        assert not add_draft(session, **LUNCH)
        draft = session.get(DraftRow, 1)
    assert (draft.status, draft.question, draft.answer, draft.author) == ("rejected", "", "", None)


def test_editors_who_act_at_once_publish_once_and_lose_no_phrasing(curator):
    def act(number):
        with suppress(ThreadQAError), curator.kb.database.write() as session:
            review.approve(curator, session, 1)
        with curator.kb.database.write() as session:
            entries.add_phrasings(curator, session, finding.list_entries(curator)[0].id, [f"Lunch {number}?"])

    with curator.kb.database.write() as session:
        add_draft(session, **LUNCH)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(act, range(4)))
    [row] = finding.list_entries(curator)
    assert len(row.questions) == 5


def test_every_list_leaves_out_what_the_curator_may_not_read(curator):
    with curator.kb.database.write() as session:
        add_collection(session, "people", restricted=True)
        fields = {"questions": ["Who is\x00 leaving?"], "answer": "Eve\x00.", "review_by": date(2020, 1, 1)}
        row = entries.add_entry(curator, session, collection="people", **fields)
        add_draft(session, **LUNCH, entry_id=row.id)

    def sizes(viewer):
        with viewer.kb.database.read() as session:
            restricted = [held for held in list_collections(viewer, session) if held.entries]
            found = [review.pending_drafts(viewer, session), entries.history(viewer, session, row.id), restricted]
        found += [
            finding.due_for_review(viewer),
            finding.recently_changed(viewer, 5),
            finding.example_questions(viewer, 5),
        ]
        return {len(listed) for listed in found}

    assert sizes(curator) == {1}
    assert sizes(curator.narrowed_to("general")) == {0}
