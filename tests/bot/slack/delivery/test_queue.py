from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue

import pytest
from sqlalchemy import update

from bot.slack.delivery.claims import Claims, Outcome
from bot.slack.delivery.jobs import Job, JobRow
from bot.slack.delivery.queue import JobQueue
from bot.slack.delivery.workers import Workers


@pytest.fixture
def queue(kb):
    return JobQueue(kb.database)


@pytest.fixture
def claims(kb):
    return Claims(kb.database)


def job(key, lane=None, user="UANN", channel="CHELP", **more):
    return Job("message", key, lane or key, user, channel, {"text": "a question"}, **more)


def claim(claims, count=10):
    return [claimed.key for claimed in claims.exchange([], count)]


def change_all(kb, **values):
    with kb.database.write() as session:
        session.execute(update(JobRow).values(**values))


def test_a_finished_job_keeps_only_its_key_which_turns_retries_away_until_it_is_old(queue, claims, kb, stored):
    queue.put(job("a"))
    claims.exchange([Outcome(*claims.exchange([], 1))], 0)
    claims.purge()
    queue.put(job("a"))

    [row] = stored(JobRow)
    assert (row.payload, row.user, queue.depth()) == (None, None, 0)
    queue.put(job("waiting"))
    change_all(kb, queued_at=0)
    claims.purge()
    assert [row.key for row in stored(JobRow)] == ["waiting"]


def test_a_lane_runs_one_job_at_a_time_in_the_order_things_happened(queue, claims):
    for key, when in (("third", 3), ("second", 2)):
        queue.put(job(key, "thread", happened_at=when))
    [running] = claims.exchange([], 10)
    queue.put(job("late", "thread", happened_at=1))

    assert (running.key, claim(claims)) == ("second", [])
    assert [next.key for next in claims.exchange([Outcome(running)], 10)] == ["late"]


def test_a_noisy_user_does_not_keep_others_waiting(queue, claims):
    with queue.batch():
        for number in range(50):
            queue.put(job(f"noise{number}"))
    queue.put(job("quiet", user="UBOB"))
    queue.put(job("dialog", urgent=True))

    assert claim(claims, 3) == ["dialog", "noise0", "quiet"]


def test_workers_claim_so_little_ahead_that_an_urgent_job_still_overtakes(queue, claims):
    done = SimpleQueue()

    def handle(handled):
        if handled.key == "9":
            queue.put(job("dialog", urgent=True))
        done.put(handled.key)

    queue.handlers["message"] = handle
    for number in range(30):
        queue.put(job(str(number)))
    workers = Workers(queue, claims, outbox=None, count=1)
    workers.start()
    order = [done.get(timeout=60) for _ in range(31)]
    workers.drain(60)

    assert order.index("dialog") - order.index("9") in (1, 2)
    assert (len(set(order)), queue.depth()) == (31, 0)


def test_a_rate_limit_holds_back_its_own_channel_only(queue, claims):
    for key, channel in (("a", "CHELP"), ("b", "CHELP"), ("c", "CHR")):
        queue.put(job(key, channel=channel))
    [limited] = claims.exchange([], 1)

    assert [next.key for next in claims.exchange([Outcome(limited, 600, pause_channel=True)], 10)] == ["c"]


def test_a_lapsed_lease_passes_to_another_replica_and_the_first_is_shut_out(queue, claims, kb):
    other = Claims(kb.database)
    queue.put(job("a"))
    [held] = claims.exchange([], 1)
    change_all(kb, due_at=0)
    claims.renew([held])
    assert claim(other) == []

    change_all(kb, due_at=0)
    [taken] = other.exchange([], 1)
    assert (taken.in_doubt, taken.strikes) == (True, 1)
    claims.renew([held])
    claims.exchange([Outcome(held)], 0)
    assert (held.leased_until, queue.depth()) == (0, 1)


def test_replicas_never_claim_the_same_job(queue, kb):
    def work(replica):
        done, outcomes = [], []
        while outcomes := [Outcome(job) for job in replica.exchange(outcomes, 3)]:
            done += [outcome.job.key for outcome in outcomes]
        return done

    with queue.batch():
        for number in range(120):
            queue.put(job(str(number), f"thread{number % 20}", user=f"U{number % 7}"))
    with ThreadPoolExecutor() as pool:
        shares = list(pool.map(work, [Claims(kb.database) for _ in range(4)]))

    assert sorted(int(key) for share in shares for key in share) == list(range(120))


def test_puts_from_many_threads_are_each_stored_once(queue):
    with ThreadPoolExecutor(16) as pool:
        list(pool.map(queue.put, [job(str(number // 2)) for number in range(200)]))

    assert queue.depth() == 100
