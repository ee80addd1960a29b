import gc
import weakref
from dataclasses import replace

from qa_core.content import Block, Document, FaqEntry, Section
from qa_core.store.pruning import prune_vectors

PAGE = Document("leave", "Leave", (Section((), (Block("paragraph", "Staff get 25 days of paid leave."),)),))


def test_a_replaced_index_is_freed_without_the_collector(kb, add_knowledge):
    add_knowledge(kb, [FaqEntry("wifi", ("How do I join the wifi?",), "Pick Acme-Guest.")], [PAGE])
    gc.disable()
    try:
        kb.ask("How much paid leave do I get?")
        old = [weakref.ref(index) for index in (kb.live.current().faq.answers, kb.live.current().documents.index)]
        add_knowledge(kb, [FaqEntry("vpn", ("How do I set up the VPN?",), "Install it.")])
        kb.live.refresh()
        assert [index() for index in old] == [None, None]
    finally:
        gc.enable()


def test_token_vectors_last_as_long_as_their_passage(kb, add_knowledge):
    add_knowledge(kb, documents=[PAGE])
    snapshot = kb.live.current()
    kept = snapshot.documents.passages[0].indexed.passage
    snapshot.vectors.tokens([kept, replace(kept, title="Gone")])
    assert prune_vectors(kb.database) == 1
