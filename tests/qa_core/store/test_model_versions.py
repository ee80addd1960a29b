import pytest
from sqlalchemy import select

from qa_core import ThreadQAError
from qa_core.learning.rollback import previous_version
from qa_core.runtime.models import Trained
from qa_core.store import model_versions
from qa_core.store.changes import change_counts
from qa_core.store.model_versions import KEPT_VERSIONS, VersionRow, live_trained
from qa_core.store.vectors import VectorRow


def publish(kb, name, people=()):
    with kb.database.write() as session:
        row = VersionRow(base=model_versions.base_identity(kb.settings), verdict="", figures={}, exam_share=0.2)
        row.parts, row.kept, row.people = ["encoder"], True, list(people)
        row.encoder, row.encoder_name = name.encode(), f"base+{name}"
        session.add_all([row, VectorRow(model=row.encoder_name, digest="d", width=1, data=b"0")])
        session.flush()
        model_versions.switch_to(session, row)
        model_versions.discard_old_versions(session)
    return row.id


def stored(kb):
    with kb.database.read() as session:
        encoders = session.scalars(select(VersionRow.encoder).where(VersionRow.encoder.is_not(None)))
        return sorted(encoders), sorted(session.scalars(select(VectorRow.model)))


def test_only_the_last_few_are_kept_with_their_vectors(database_url, kb):
    names = [str(number) for number in range(KEPT_VERSIONS + 2)]
    first, *_ = [publish(kb, name) for name in names]
    with kb.database.write() as session:
        session.add_all(VectorRow(model=model, digest="d", width=1, data=b"0") for model in ("base", "base+stray"))
        model_versions.discard_stray_vectors(session)
        with pytest.raises(ThreadQAError, match="not kept"):
            model_versions.usable_version(session, first, kb.settings)
    assert live_trained(kb.database, kb.settings) == Trained(names[-1].encode())
    assert stored(kb) == ([name.encode() for name in names[2:]], ["base", *(f"base+{name}" for name in names[2:])])


def test_versions_that_were_only_kept_never_push_out_the_live_one_or_take_a_rollback(kb):
    def keep_unused():
        with kb.database.write() as session:
            base = model_versions.base_identity(kb.settings)
            session.add(VersionRow(base=base, verdict="", figures={}, exam_share=0.2, parts=[], kept=True))
            session.flush()
            model_versions.discard_old_versions(session)

    first = publish(kb, "a")
    keep_unused()
    publish(kb, "b")
    assert previous_version(kb) == first
    for _ in range(KEPT_VERSIONS):
        keep_unused()
    assert live_trained(kb.database, kb.settings) == Trained(b"b")


@pytest.mark.parametrize(
    "change", [{"language": "multilingual"}, {"encoder": "other/model"}, {"reranker": "other/model"}]
)
def test_a_version_from_other_base_models_is_not_used(kb, change):
    number, settings = publish(kb, "a"), kb.settings.model_copy(update=change)
    assert live_trained(kb.database, settings) is None
    with kb.database.read() as session, pytest.raises(ThreadQAError, match="other base models"):
        model_versions.usable_version(session, number, settings)


def test_retiring_erases_what_a_person_taught_and_tells_the_servers(database_url, kb):
    publish(kb, "a", ["bob"])
    publish(kb, "b", ["ann", "bob"])
    before = change_counts(kb.database)["models"]
    with kb.database.write() as session:
        assert model_versions.retire_models_trained_on(session, "ann") == 1
    assert live_trained(kb.database, kb.settings) is None
    assert stored(kb) == ([b"a"], ["base+a"])
    assert change_counts(kb.database)["models"] > before
