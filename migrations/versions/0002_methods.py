"""A version may hold other methods than the defaults."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("model_versions", sa.Column("methods", sa.JSON(), nullable=False, server_default="{}"))
    op.add_column("model_versions", sa.Column("late_interaction", sa.LargeBinary(), nullable=True))
    op.add_column("model_versions", sa.Column("reading", sa.LargeBinary(), nullable=True))
