"""A small team's database with rows in every table, and ways to look at all of it."""

import json
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import select

from bot.slack.asking.replies import ReplyRow
from bot.slack.delivery.jobs import JobRow
from qa_core.curation.channels import update_channel
from qa_core.curation.curator import Curator
from qa_core.curation.drafts import add_draft
from qa_core.curation.entries import edit_entry
from qa_core.store.base import Base
from qa_core.store.knowledge import CollectionRow, EntryRow
from qa_core.store.model_versions import VersionRow, base_identity

ROOT = Path(__file__).parents[2]

WIFI = "Join Acme-Guest; the password is on the lobby screen."
VPN = "Install WireGuard, then sign in with your work account."
RECORDS = [
    {"id": "wifi", "questions": ["How do I join the guest wifi?"], "answer": WIFI},
    {"id": "vpn", "questions": ["How do I set up the VPN?", "Wie richte ich VPN ein? 🔐"], "answer": "Ask IT."},
    {"id": "leave", "title": "Leave", "text": "Staff get 25 days of paid leave a year. Five days carry over."},
]
ANNS_QUESTION = "how can my visitor Zebulon join the guest wifi"
BOBS_QUESTION = "how do I set up the VPN on my Quokkabook"


def tables():
    """Of both packages, parents first."""
    for file in [*ROOT.glob("qa_core/**/*.py"), *ROOT.glob("bot/**/*.py")]:
        if "__tablename__ =" in file.read_text():
            import_module(".".join(file.relative_to(ROOT).with_suffix("").parts))
    return Base.metadata.sorted_tables


def contents(database):
    """Every row, by table, without the counters that only tell servers to look again."""
    with database.engine.connect() as connection:
        return {
            table.name: [row._asdict() for row in connection.execute(select(table).order_by(*table.primary_key))]
            for table in tables()
            if table.name != "changes"
        }


def import_records(kb):
    with TemporaryDirectory() as folder:
        file = Path(folder, "team.jsonl")
        file.write_text("\n".join(map(json.dumps, RECORDS)))
        kb.import_paths(file, location="upload:team.jsonl")


def populate(kb):
    import_records(kb)
    with kb.database.write() as session:
        vpn = session.scalar(select(EntryRow.id).filter_by(key="vpn"))
        edit_entry(Curator(kb, "UANN"), session, vpn, answer="Install WireGuard.")
        edit_entry(Curator(kb, "UBOB"), session, vpn, answer=VPN, owner="UBOB")
        update_channel(session, "CHELP", mode="auto", owners=["UBOB"])
        session.add(CollectionRow(name="hr", restricted=True, channels=["CHR"]))
        for author, question in (("UANN", "Where does Zebulon park?"), ("UBOB", "Who orders toner?")):
            add_draft(
                session, question=question, answer="Ask Kim.", collection="general", author=author, origin=question
            )

    kb.ask(ANNS_QUESTION, thread="CHELP:1.0", user="UANN", channel="CHELP", answer_id="wifi-turn")
    kb.ask(BOBS_QUESTION, thread="CHELP:2.0", user="UBOB", channel="CHELP", answer_id="vpn-turn")
    kb.ask("How many days of leave do we get?", user="UBOB", channel="DBOB", private=True, answer_id="leave-turn")
    kb.vote("wifi-turn", "UBOB", "up", source="wifi")
    kb.vote("vpn-turn", "UBOB", "up", source="vpn")
    kb.vote("vpn-turn", "UANN", "up", source="vpn")
    kb.vote("leave-turn", "UBOB", "down", source="leave")
    kb.live.refresh()

    with kb.database.write() as session:
        session.add_all([_reply("wifi-turn", "UANN"), _reply("vpn-turn", "UBOB")])
        session.add(_trained(kb.settings))
        moments = dict.fromkeys(("happened_at", "queued_at", "due_at"), 1_800_000_000.123456)
        session.add(JobRow(key="finished", kind="question", **moments))
        waiting = {"user": "UANN", "channel": "CHELP", "lane": "CHELP:3.0", "payload": {"text": "Is Zebulon in?"}}
        session.add(JobRow(key="waiting", kind="question", place=1.5, **waiting, **moments))


def _trained(settings):
    """Kept but not live, so its weights need not be real."""
    row = VersionRow(base=base_identity(settings), verdict="better", parts=["encoder"], exam_share=0.25, kept=True)
    marks = dict.fromkeys(("top1", "merit", "precision", "recall", "unvoted_top1"), 50.0)
    row.figures = {
        "votes": 4,
        "trained_on": 3,
        "held_out": 1,
        "before": marks,
        "after": marks,
        "recipe": {},
        "tried": [],
    }
    row.people = ["UANN", "UBOB"]
    row.encoder_name, row.encoder = "tuned+0123", bytes(range(256))
    return row


def _reply(answer_id, user):
    row = ReplyRow(answer_id=answer_id, lane="CHELP:1.0", user=user, version=1.0, channel="CHELP", ts="1.1", shown=0)
    row.is_ephemeral = row.repeats_question = row.handed_over = False
    row.listening = True
    return row
