"""The form for a collection's readers and owners."""

from bot.slack.upkeep import inputs
from bot.slack.upkeep.channel_settings import is_member
from bot.slack.upkeep.views import View, done, form, quoted, readers_of
from bot.slack.upkeep.visits import Visit
from qa_core.curation.collections import Audience, add_collection, update_collection
from qa_core.errors import ThreadQAError
from qa_core.store.knowledge import CollectionRow

_READERS = {"all": "All full members", "restricted": "Only the channels below, and their members"}
_GUESTS = {"on": "Guests and people from other organisations too"}


def open_form(visit: Visit) -> View:
    with visit.read() as session:
        row = visit.curator.collection(session, visit.value) if visit.value else CollectionRow(channels=[], owners=[])
    parts = [
        quoted(row.name) if row.name else inputs.line("name", "Name"),
        inputs.one_of("readers", "Who gets its answers", _READERS, "restricted" if row.restricted else "all"),
        inputs.channels("channels", "Channels", row.channels, hint="Anyone can join a public channel."),
        inputs.ticks("guests", "Guests", _GUESTS, ["on"] if row.open_to_guests else []),
        inputs.people("owners", "Owners", row.owners, hint="They are tagged when someone asks for a person."),
    ]
    return form("Collection settings", parts, submit="Save", route="save_collection", value=row.name)


def save(visit: Visit) -> View:
    sent = visit.form
    audience = Audience(
        restricted=sent.choice("readers") == "restricted",
        channels=sent.channels("channels"),
        open_to_guests=bool(sent.ticked("guests")),
    )
    if audience["restricted"] and not any(is_member(visit, channel) for channel in audience["channels"]):
        raise ThreadQAError("You would lock yourself out. Choose at least one channel that has both you and the bot.")
    with visit.write() as session:
        if visit.value:
            audience["owners"] = sent.people("owners", visit.curator.collection(session, visit.value).owners)
            row = update_collection(visit.curator, session, visit.value, **audience)
        else:
            row = add_collection(session, sent.text("name"), **audience | {"owners": sent.people("owners")})
    return done(f"Saved. Readers of {row.name}: {readers_of(row)}.")
