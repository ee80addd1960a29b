"""Every training, with its figures, and the models of the last few that went live."""

import json
from collections.abc import Sequence
from dataclasses import fields
from datetime import datetime
from typing import Any

from sqlalchemy import JSON, delete, select, update
from sqlalchemy.orm import Mapped, Session, mapped_column

from qa_core.content import digest
from qa_core.errors import ThreadQAError
from qa_core.ranking.weights import load_weights
from qa_core.runtime.cache import EXPORT_FORMAT, model_identity
from qa_core.runtime.models import Trained
from qa_core.settings import Settings
from qa_core.store.base import Base, now
from qa_core.store.changes import mark_changed
from qa_core.store.database import Database
from qa_core.store.knowledge import NEVER_REUSE_IDS
from qa_core.store.vectors import VectorRow

KEPT_VERSIONS = 3


class VersionRow(Base):
    __tablename__ = "model_versions"
    __table_args__ = NEVER_REUSE_IDS

    id: Mapped[int] = mapped_column(primary_key=True)
    created_at: Mapped[datetime] = mapped_column(default=now)  # when its votes were read
    base: Mapped[str]  # `base_identity`
    verdict: Mapped[str]  # why it went live, or did not
    parts: Mapped[list[str]]  # what it changed; none if it was turned down
    figures: Mapped[dict[str, Any]]
    exam_share: Mapped[float]  # of all questions, which it was kept from
    live: Mapped[bool] = mapped_column(default=False)
    kept: Mapped[bool] = mapped_column(default=False)  # the columns below are filled

    methods: Mapped[dict[str, Any]] = mapped_column(default=dict, server_default="{}")  # `Trained.methods`
    people: Mapped[list[str]] = mapped_column(default=list)  # who asked or voted on what it learned from
    encoder_name: Mapped[str | None]  # of its own encoder's vectors
    encoder: Mapped[bytes | None] = mapped_column(deferred=True)
    matcher: Mapped[bytes | None] = mapped_column(deferred=True)
    weights: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True), deferred=True)
    late_interaction: Mapped[bytes | None] = mapped_column(deferred=True)
    reading: Mapped[bytes | None] = mapped_column(deferred=True)

    @property
    def trained(self) -> Trained:
        return Trained(**{part.name: getattr(self, part.name) for part in fields(Trained)})

    @trained.setter
    def trained(self, trained: Trained) -> None:
        for name, value in vars(trained).items():
            setattr(self, name, value)

    def suits(self, settings: Settings) -> bool:
        """While a chosen method is not trained yet, a version with the stage's default may answer."""
        return self.base == base_identity(settings) and self.methods.items() <= settings.methods().items()


def base_identity(settings: Settings) -> str:
    """Of all that a training starts from. A version made from anything else is never used."""
    models = {role: model_identity(name) for role, name in settings.model_names().items()}
    return digest(json.dumps([EXPORT_FORMAT, settings.language, models, load_weights(settings.weights)]))


def versions(session: Session) -> Sequence[VersionRow]:
    """Newest first."""
    return session.scalars(select(VersionRow).order_by(VersionRow.id.desc())).all()


def live_version(session: Session, settings: Settings) -> VersionRow | None:
    row = session.scalar(select(VersionRow).where(VersionRow.live))
    return row if row and row.suits(settings) else None


def live_trained(database: Database, settings: Settings) -> Trained | None:
    with database.snapshot() as connection, Session(connection) as session:
        row = live_version(session, settings)
        return row.trained if row else None


def kept_reader(database: Database, settings: Settings) -> bytes | None:
    """The newest that was trained by the chosen reading method."""
    with database.read() as session:
        rows = (row for row in versions(session) if row.base == base_identity(settings))
        return next((row.reading for row in rows if row.methods.get("reading") == settings.reading), None)


def usable_version(session: Session, number: int, settings: Settings) -> VersionRow:
    row = session.get(VersionRow, number) if 0 < number < 2**31 else None
    if row is None or not row.kept:
        raise ThreadQAError(f"The models of version {number} are not kept. `threadqa models` lists those that are.")
    if row.base != base_identity(settings):
        raise ThreadQAError(
            f"Version {number} was trained from other base models or another language. Run `threadqa train` again."
        )
    if not row.suits(settings):
        wanted = " ".join(f"THREADQA_{stage.upper()}={name}" for stage, name in row.methods.items())
        raise ThreadQAError(f"Version {number} was trained for other methods. Set {wanted} to use it.")
    return row


def switch_to(session: Session, row: VersionRow | None) -> None:
    """None stands for the models as they ship."""
    # First, because it also makes a second switch wait for this one.
    mark_changed(session, "models")
    session.execute(update(VersionRow).where(VersionRow.live).values(live=False))
    if row:
        session.execute(update(VersionRow).where(VersionRow.id == row.id, VersionRow.kept).values(live=True))


def discard_old_versions(session: Session) -> None:
    kept = [row for row in versions(session) if row.kept and not row.live]
    for row in kept[KEPT_VERSIONS - 1 :]:
        _discard(session, row)


def discard_stray_vectors(session: Session) -> None:
    """Those of trained encoders that no kept version has: turned down, interrupted or discarded."""
    wanted = select(VersionRow.encoder_name).where(VersionRow.encoder_name.is_not(None))
    session.execute(delete(VectorRow).where(VectorRow.model.contains("+"), VectorRow.model.not_in(wanted)))


def retire_models_trained_on(session: Session, user: str) -> int:
    """Erase the models that learned from a person's questions or votes, and count them."""
    affected = [row for row in versions(session) if user in row.people]
    for row in affected:
        _discard(session, row)
    return len(affected)


def _discard(session: Session, row: VersionRow) -> None:
    if row.live:
        switch_to(session, None)
    name = row.encoder_name
    row.kept, row.people, row.encoder_name, row.trained = False, [], None, Trained()
    if name and not session.scalar(select(VersionRow.id).filter_by(encoder_name=name).limit(1)):
        session.execute(delete(VectorRow).filter_by(model=name))
