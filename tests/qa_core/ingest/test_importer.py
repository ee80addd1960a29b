import pytest
from sqlalchemy import func, select

from qa_core import KnowledgeBase, Settings, ThreadQAError
from qa_core.ingest import batch
from qa_core.ingest.sources import list_sources, reimport_all, remove_source, undo_removals
from qa_core.store.base import now
from qa_core.store.conversations import VoteRow
from qa_core.store.knowledge import DocumentRow, EntryRow, SourceRow, live_entries

VPN = "vpn,How do I get VPN access?,Request it in the portal."
WIFI = "wifi,What is the wifi password?,It is on the fridge."
LEAVE = "# Leave\n\nEverybody gets 25 days of annual leave."


def table(*rows):
    return "\n".join(["id,question,answer", *rows])


def counts(summary):
    return summary.added, summary.changed, summary.removed


def answers(kb):
    with kb.database.read() as session:
        return {row.key: row.answer for row in live_entries(session)}


def places(kb, row_type=DocumentRow):
    with kb.database.read() as session:
        rows = session.scalars(select(row_type).where(row_type.removed_at.is_(None)))
        return sorted((row.key, row.collection) for row in rows)


def edit(kb, key, **fields):
    with kb.database.write() as session:
        row = session.scalars(select(EntryRow).filter_by(key=key)).one()
        for name, value in {"edited_by": "U1", **fields}.items():
            setattr(row, name, value)


@pytest.fixture
def prepared(kb, monkeypatch):
    """The texts that each call asked to have embedded."""
    calls, prepare = [], kb.prepare

    def record(entries, passages):
        calls.append([*(entry.id for entry in entries), *(passage.text for passage in passages)])
        prepare(entries, passages)

    monkeypatch.setattr(kb, "prepare", record)
    return calls


def test_a_source_is_kept_in_step_and_a_running_reader_follows(settings, database_url, write, folder):
    settings = Settings(database_url=database_url)
    with KnowledgeBase(settings) as kb, KnowledgeBase(settings) as server:
        write("faq.csv", table(VPN, WIFI))
        write("synonyms.jsonl", '{"synonyms": ["PTO", "leave"]}')
        page = write("hr/leave.md", LEAVE)
        assert counts(kb.import_paths(folder)) == (4, 0, 0)
        assert server.ask("How many days of annual leave?").candidates[0].source == "hr/leave.md"

        page.unlink()
        write("faq.csv", table(VPN.replace("portal", "app"), "desk,Where is my desk?,Anywhere."))
        assert counts(reimport_all(kb)) == (1, 1, 2)
        candidates = server.ask("How do I get VPN access?").candidates
        assert candidates[0].text == "Request it in the app."
        assert {candidate.source for candidate in candidates} <= {"vpn", "desk"}

        assert undo_removals(kb).added == 2
        assert [(source.entries, source.documents) for source in list_sources(kb)] == [(3, 1)]
        assert remove_source(kb, str(folder)).removed == 4
        assert (list_sources(kb), answers(kb)) == ([], {})
        assert undo_removals(kb).added == 4
        with kb.database.read() as session:
            assert session.scalar(select(SourceRow.synonyms)) == [["PTO", "leave"]]
        assert counts(reimport_all(kb)) == (0, 0, 2)


def test_only_what_changed_is_embedded_and_small_files_share_a_batch(kb, write, folder, prepared):
    write("faq.csv", table(VPN, WIFI))
    write("leave.md", LEAVE)
    kb.import_paths(folder)
    assert kb.import_paths(folder).unchanged == 3
    write("faq.csv", table(VPN, WIFI + " Look up."))
    kb.import_paths(folder)
    assert prepared == [["vpn", "wifi", "Everybody gets 25 days of annual leave."], ["wifi"]]


def test_a_dry_run_tells_the_same_and_stores_nothing(kb, write, folder, prepared):
    write("faq.csv", table(VPN, WIFI))
    assert counts(kb.import_paths(folder, dry_run=True)) == (2, 0, 0)
    assert (list_sources(kb), prepared) == ([], [])
    kb.import_paths(folder)
    write("faq.csv", table(VPN + " Now."))
    assert kb.import_paths(folder, dry_run=True) == kb.import_paths(folder)


@pytest.mark.parametrize(
    "later",
    [
        {"faq.csv": table(VPN + " Now.")},
        {"faq.csv": table(VPN.replace("vpn,", "7,"))},
        {"renamed.csv": table(VPN)},
        {"a.csv": table(VPN), "faq.csv": table(WIFI)},
        {"z.csv": table(VPN), "faq.csv": table(WIFI)},
    ],
)
def test_votes_follow_an_entry(kb, write, folder, later):
    first = write("faq.csv", table(VPN))
    kb.import_paths(folder)
    kb.vote(kb.ask("How do I get VPN access?").answer_id, "U1", "up")
    first.unlink()
    for name, content in later.items():
        write(name, content)
    assert counts(kb.import_paths(folder))[1:] == (1, 0)
    with kb.database.read() as session:
        voted = session.scalars(select(EntryRow).join(VoteRow)).one()
    assert (voted.removed_at, voted.key in ("vpn", "7")) == (None, True)


def test_the_same_ids_and_names_do_not_overwrite_each_other(kb, write, folder):
    write("it/faq.csv", table("1,VPN?,Portal."))
    write("it/more.csv", table("1,Wifi?,Fridge."))
    write("hr/faq.csv", table("1,Leave?,25 days."))
    assert counts(kb.import_paths(folder / "it", folder / "hr")) == (3, 0, 0)
    write("it/more.csv", table("1,Wifi?,Door."))
    assert counts(kb.import_paths(folder / "it")) == (0, 1, 0)
    assert [key for key, _ in places(kb, EntryRow)] == ["1", "1", "more.csv#1"]


@pytest.mark.parametrize("broken", ["", table(), table('vpn,"How'), table(VPN + ", today", "wifi,What is it?,")])
def test_a_broken_file_removes_nothing(kb, write, folder, broken):
    write("faq.csv", table(VPN, WIFI))
    kb.import_paths(folder)
    write("faq.csv", broken)
    write("leave.md", LEAVE)
    for expected in [(1, 0, 0), (0, 0, 0)]:
        summary = kb.import_paths(folder)
        assert (counts(summary), summary.failed) == (expected, True)
    assert len(answers(kb)) == 2


def test_a_broken_archive_or_an_emptied_folder_removes_nothing(kb, write, folder, zipped):
    archive = write("wiki.zip", zipped({"leave.md": LEAVE}))
    faq = write("faq.csv", table(VPN))
    kb.import_paths(folder)
    for damage in (lambda: archive.write_bytes(b"half"), lambda: (archive.unlink(), faq.unlink()), folder.rmdir):
        damage()
        summary = reimport_all(kb)
        assert (summary.removed, summary.failed) == (0, True)
    assert (len(answers(kb)), len(places(kb))) == (1, 1)


def test_a_page_that_is_unpublished_goes(kb, write, folder):
    write("leave.md", LEAVE)
    kb.import_paths(folder)
    write("leave.md", "---\ndraft: true\n---\n" + LEAVE)
    assert counts(kb.import_paths(folder)) == (0, 0, 1)


@pytest.mark.parametrize(("stage", "stored"), [("Importing docs", 2), ("Embedding a.csv", 0)])
def test_an_interrupted_import_leaves_whole_files_and_can_go_on(kb, write, folder, monkeypatch, stage, stored):
    def interrupt(task, done, total):
        if (task, done) == (stage, 1):
            raise KeyboardInterrupt

    write("a.csv", table(VPN, WIFI))
    write("b.md", LEAVE)
    monkeypatch.setattr(batch, "BATCH_TEXTS", 1)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(kb, "progress", interrupt)
        kb.import_paths(folder)
    assert (len(answers(kb)), places(kb)) == (stored, [])
    with pytest.raises(ThreadQAError, match="nothing to undo"):
        undo_removals(kb)
    assert counts(kb.import_paths(folder)) == (3 - stored, 0, 0)
    assert kb.ask("How do I get VPN access?").candidates[0].source == "vpn"


def test_a_running_reader_sees_a_large_file_all_at_once(kb, write, monkeypatch):
    def look(task, done, total):
        if task == "Embedding more.jsonl":
            seen.append(len(kb.ask("When does the office open?").candidates))

    seen = []
    kb.import_paths(write("hours.md", "The office opens at nine."))
    monkeypatch.setattr(batch, "BATCH_TEXTS", 1)
    monkeypatch.setattr(kb, "progress", look)
    cities = ("Lisbon", "Oslo")
    kb.import_paths(write("more.jsonl", "\n".join(f'{{"text": "The {city} office opens late."}}' for city in cities)))
    assert (seen, len(kb.ask("When does the office open?").candidates)) == ([1, 1, 1], 3)


def test_edits_made_in_slack_stand_until_overwritten(kb, write):
    faq = write("faq.csv", table(VPN, WIFI, "desk,Desk?,Anywhere."))
    kb.import_paths(faq)
    edit(kb, "vpn", answer="Ask Ada.")
    edit(kb, "desk", answer="Upstairs.")
    edit(kb, "wifi", removed_at=now())
    write("faq.csv", table(WIFI, VPN, "desk,Desk?,Anywhere."))
    assert not kb.import_paths(faq).failed

    write("faq.csv", table(VPN + " Now.", WIFI + " Now."))
    for _ in range(2):
        summary = kb.import_paths(faq)
        assert sorted(skip.place for skip in summary.skips) == ["entry desk", "entry vpn", "entry wifi"]
    assert answers(kb) == {"vpn": "Ask Ada.", "desk": "Upstairs."}
    assert counts(kb.import_paths(faq, overwrite_edits=True)) == (1, 1, 1)
    assert answers(kb) == {"vpn": "Request it in the portal. Now.", "wifi": "It is on the fridge. Now."}


def test_a_file_that_catches_up_with_an_edit_leads_again(kb, write):
    faq = write("faq.csv", table("vpn,VPN?,Portal."))
    kb.import_paths(faq)
    edit(kb, "vpn", answer="Ask Ada.")
    for answer in ("Ask Ada.", "Ask Bo."):
        assert not kb.import_paths(write("faq.csv", table(f"vpn,VPN?,{answer}"))).failed
    assert answers(kb) == {"vpn": "Ask Bo."}


def test_an_edit_made_during_an_import_stands(kb, write, monkeypatch):
    kb.import_paths(write("faq.csv", table(VPN)))
    monkeypatch.setattr(kb, "prepare", lambda *_: edit(kb, "vpn", answer="Ask Ada."))
    assert kb.import_paths(write("faq.csv", table(VPN + " Now."))).failed
    assert answers(kb) == {"vpn": "Ask Ada."}


def test_a_source_keeps_its_options_even_after_removal(kb, write, folder):
    write("leave.md", LEAVE)
    write("faq.csv", table(VPN))
    kb.import_paths(folder)
    edit(kb, "vpn", answer="Ask Ada.")
    assert kb.import_paths(folder, collection="hr", base_url="https://wiki.example").new_collections == ["hr"]
    assert counts(kb.import_paths(folder, collection="HR")) == (0, 0, 0)
    remove_source(kb, "1")
    kb.import_paths(folder)
    assert (places(kb), places(kb, EntryRow)) == ([("leave.md", "hr")], [("vpn", "hr")])
    assert kb.ask("How many days of annual leave?").candidates[0].link == "https://wiki.example/leave/"


def test_a_folder_and_a_part_of_it_duplicate_nothing(kb, write, folder):
    leave = write("leave.md", LEAVE)
    write("pay/bands.md", "Bands run from A to F.")
    kb.import_paths(folder, leave)
    write("leave.md", LEAVE + " Or more.")
    write("later.md", "Not yet.")
    assert counts(kb.import_paths(leave)) == (0, 1, 0)
    assert counts(kb.import_paths(folder / "pay", collection="managers")) == (1, 0, 1)
    write("pay/bands.md", "Bands run from A to G.")
    assert counts(kb.import_paths(folder)) == (1, 1, 0)
    assert places(kb) == [("bands.md", "managers"), ("later.md", "general"), ("leave.md", "general")]


def test_an_upload_replaces_its_namesake_and_is_never_imported_again(kb, write):
    kb.import_paths(write("tmp1", table(VPN, WIFI)), location="upload:faq.csv")
    summary = kb.import_paths(write("tmp2", table(VPN, "desk,Desk?,")), location="upload:faq.csv")
    assert (summary.removed, [skip.file for skip in summary.skips]) == (1, ["faq.csv"])
    assert str(reimport_all(kb)) == "0 added, 0 changed, 0 removed, 0 unchanged, 0 skipped"


def test_a_missing_path_stops_everything_before_it_starts(kb, write, folder):
    with pytest.raises(ThreadQAError, match=r"typo\.md: No such file"):
        kb.import_paths(write("leave.md", LEAVE), folder / "typo.md")
    with kb.database.read() as session:
        assert session.scalar(select(func.count(SourceRow.id))) == 0
