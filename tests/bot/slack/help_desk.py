"""A small knowledge base for the scenarios, with a question for each answer."""

from qa_core.content import Block, Document, FaqEntry, Link, Prompt, Section

VPN, VPN_ANSWER = "How do I get VPN access?", "Request it in the IT portal"
WIFI, WIFI_ANSWER = "What is the guest wifi password?", "printed at reception"
PRINTER, PRINTER_ANSWER = "How do I add the office printer?", "Open Settings"
HARASSMENT = "How do I report harassment?"
LEAVE = "How many weeks of parental leave do employees get?"
UNKNOWN = "Who won the 1966 football world cup?"

ENTRIES = [
    FaqEntry(
        "vpn",
        (VPN, "I need access to the VPN"),
        f"{VPN_ANSWER}, under **Remote access**.",
        link="https://wiki.example/vpn",
        prompts=(Prompt("On a Mac", "vpn-mac"), Prompt("On Windows", "vpn-windows")),
    ),
    FaqEntry("vpn-mac", ("VPN on a Mac",), "Install Tunnelblick.", context_only=True),
    FaqEntry("vpn-windows", ("VPN on Windows",), "Install the OpenVPN client.", context_only=True),
    FaqEntry("wifi", (WIFI,), f"It is {WIFI_ANSWER}."),
    FaqEntry("printer", (PRINTER,), f"{PRINTER_ANSWER}, then Printers."),
    FaqEntry("harassment", (HARASSMENT,), "You will be heard in confidence.", always_person=True, owner="UBOB"),
]
HANDBOOK = Document(
    "handbook.pdf",
    "Staff handbook",
    (
        Section(
            ("Parental leave",),
            (
                Block(
                    "paragraph",
                    "Employees get sixteen weeks of paid parental leave, booked with the leave form. "
                    "Contractors get four weeks of unpaid parental leave.",
                    (Link("leave form", "https://hr.example/form"),),
                ),
            ),
            link="https://wiki.example/handbook#leave",
            page=12,
        ),
    ),
)
