import pytest

from qa_core.content import Block, Document, FaqEntry, Section

ENTRIES = [
    FaqEntry(
        "password",
        ("How do I reset my password?", "I forgot my password", "I am locked out of my account"),
        "Open the account page, choose Reset password and follow the link that arrives by email.",
    ),
    FaqEntry(
        "payday",
        ("When do we get paid?", "What day is payday?"),
        "Salaries are paid on the 25th of each month, or on the Friday before.",
    ),
    FaqEntry(
        "vpn",
        ("How do I set up the VPN?", "Where do I download the VPN client?"),
        "Install the VPN client from the software portal and sign in with your work account.",
    ),
    FaqEntry("printer", ("How do I print in the office?",), "Send the job to the Follow-Me queue and tap your badge."),
    FaqEntry("parking", ("Where can I park my car?",), "The garage under the building has forty spaces for staff."),
]
TRAVEL = Document(
    "travel",
    "Travel policy",
    (
        Section(("Hotels",), (Block("paragraph", "Hotels may cost up to 180 euros a night in capital cities."),)),
        Section(("Flights",), (Block("paragraph", "Book economy class for flights of under six hours."),)),
    ),
)


@pytest.fixture
def office(kb, add_knowledge):
    add_knowledge(kb, ENTRIES, [TRAVEL])
    return kb
