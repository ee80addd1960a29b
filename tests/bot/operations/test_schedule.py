import json
import threading
from datetime import timedelta

from sqlalchemy import update

from bot.operations.schedule import Job, run_job, scheduled_jobs, start_background_jobs
from bot.operations.settings import OperationSettings
from qa_core import KnowledgeBase
from qa_core.store.base import now
from qa_core.store.conversations import TurnRow
from qa_core.store.vectors import question_digest
from tests.storage.team import contents

OFTEN = 0.0001


def test_a_failing_job_and_a_slow_one_stop_no_other(kb):
    failures, successes, released = threading.Semaphore(0), threading.Semaphore(0), threading.Event()

    def fail(_):
        failures.release()
        raise RuntimeError

    work = {"slow": lambda _: released.wait(), "failing": fail, "sound": lambda _: successes.release()}
    stop = start_background_jobs(kb, [Job(name, OFTEN, work[name]) for name in work])
    try:
        assert all(runs.acquire(timeout=30) for runs in (failures, successes) * 3)
    finally:
        stop.set()
        released.set()
    for thread in threading.enumerate():
        if thread.name in work:
            thread.join()


def test_one_replica_runs_a_job_at_a_time(database_url, kb):
    runs = []
    second = Job("expire", 1, runs.append)
    with KnowledgeBase(kb.settings) as replica:
        run_job(kb, Job("expire", 1, lambda _: run_job(replica, second)))
        assert runs == []
        run_job(replica, second)
        assert runs == [replica]


def test_sources_are_imported_again_only_when_asked():
    assert "reimport" not in [job.name for job in scheduled_jobs(OperationSettings())]


def test_the_real_jobs_do_their_work(database_url, kb, tmp_path, caplog):
    def write_faq(question, answer):
        (tmp_path / "faq.jsonl").write_text(json.dumps({"id": "wifi", "questions": [question], "answer": answer}))

    write_faq("Is there wifi?", "No.")
    kb.import_paths(tmp_path / "faq.jsonl")
    old = kb.ask("Is there any wifi?")
    with kb.database.write() as session:
        session.execute(update(TurnRow).values(created_at=now() - timedelta(days=3)))
    write_faq("Do we have wifi?", "Yes, since May.")

    jobs = {job.name: job for job in scheduled_jobs(OperationSettings(retention_days=2, reimport_minutes=5))}
    for name in ("expire", "reimport", "prune", "retrain"):
        run_job(kb, jobs.pop(name))

    assert (jobs, caplog.text) == ({}, "")
    assert kb.stored_reply(old.answer_id).question == ""
    assert kb.ask("Do we have wifi?").candidates[0].text == "Yes, since May."
    assert question_digest("Is there wifi?") not in str(contents(kb.database)["vectors"])
