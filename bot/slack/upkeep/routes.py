"""What each button and form leads to. All are for editors, unless named in `FOR_EVERYONE`."""

from collections.abc import Callable

from bot.slack.upkeep import channel_settings, collection_settings, entry_actions, saving, suggesting, uploads
from bot.slack.upkeep.views import View
from bot.slack.upkeep.visits import Visit

FOR_EVERYONE = {"save_as_faq", "save_new"}

MODALS: dict[str, Callable[[Visit], View]] = {
    "save_as_faq": suggesting.from_thread,
    "write_answer": suggesting.from_unanswered,
    "new_entry": suggesting.from_nothing,
    "review": entry_actions.review_form,
    "edit": entry_actions.edit_form,
    "history": entry_actions.show_history,
    "restore": entry_actions.restore,
    "channel": channel_settings.open_form,
    "collection": collection_settings.open_form,
    "upload": uploads.open_form,
}
FORMS: dict[str, Callable[[Visit], View]] = {
    "save_new": saving.save_new,
    "save_edit": saving.save_edit,
    "save_channel": channel_settings.save,
    "save_collection": collection_settings.save,
    "preview_upload": uploads.preview,
    "import_upload": uploads.carry_out,
}
# Each says what it did.
HOME_ACTIONS: dict[str, Callable[[Visit], str]] = {
    "approve": entry_actions.approve,
    "reject": entry_actions.reject,
    "delete": entry_actions.delete,
    "undo": entry_actions.undo,
    "renew": entry_actions.renew,
    "dismiss_flags": entry_actions.dismiss_flags,
    "remove_source": uploads.remove,
}
