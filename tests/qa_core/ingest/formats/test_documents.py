import io

import docx
from docx.shared import Pt
from fpdf import FPDF
from PIL import Image

from qa_core.content import Link

PARAGRAPH = (
    "Laptops are replaced every three years, or sooner if the help desk finds that a repair would cost more than half "
    "the price of a new one. Ask for a replacement through the portal. Tell your manager before you order anything."
)


class Handbook(FPDF):
    def header(self):
        self.say("Acme handbook", 9)
        self.set_y(40)

    def footer(self):
        self.set_y(-15)
        self.say(f"Page {self.page_no()}", 9)

    def say(self, text, size=11, style="", **options):
        self.set_font("Helvetica", style, size)
        self.multi_cell(0, size / 2, text, align="L", new_x="LMARGIN", **options)
        self.ln(3)


def test_a_web_page_without_its_navigation(read, outline):
    page = """<title>Travel | Acme</title><style>p {}</style><header>Acme</header><nav>Home</nav>
        <div class="cookie-banner">We use cookies.</div>
        <h1>Travel</h1><h2 id="rates">Rates<a class="headerlink">#</a></h2>
        <table><tr><th>Region<th>City<th>Limit<tr><td rowspan=2>EU<td>Paris<td>€90<tr><td>Rome<td>€80</table>
        <p>Keep<br>receipts.<script>track()</script></p><footer>© Acme</footer>"""
    rows = ["Region: EU; City: Paris; Limit: €90", "Region: EU; City: Rome; Limit: €80"]
    assert outline("travel.html", page) == {"Rates": [*rows, "Keep", "receipts."]}
    [document] = read("travel.html", page, base_url="https://wiki.example/").documents
    assert (document.title, document.sections[0].link) == ("Travel", "https://wiki.example/travel.html#rates")


def test_a_word_document(read, outline):
    word = docx.Document()
    word.add_heading("Equipment", 0)
    word.add_heading("Laptops", 1)
    word.add_paragraph(PARAGRAPH)
    word.add_paragraph("Charger", style="List Bullet")
    table = word.add_table(2, 3)
    for index, text in enumerate(["Item", "Years", "Cost", "Mac", "3", "900"]):
        table.cell(*divmod(index, 3)).text = text
    word.add_paragraph().add_run("Phones").font.size = Pt(16)
    word.add_paragraph("Bring your own.")
    word.save(data := io.BytesIO())
    assert read("kit.docx", data.getvalue()).documents[0].title == "Equipment"
    assert outline("kit.docx", data.getvalue()) == {
        "Laptops": [PARAGRAPH, "• Charger", "Item: Mac; Years: 3; Cost: 900"],
        "Phones": ["Bring your own."],
    }


def test_a_pdf_with_its_pages(read, outline):
    pdf = Handbook()
    pdf.add_page()
    pdf.say("Equipment", 20, "B")
    pdf.say("Laptops", 14, "B")
    pdf.say(PARAGRAPH)
    pdf.say("1. Back up your files.\n2. Return the charger.")
    pdf.add_page()
    pdf.say("Phones", 14, "B")
    pdf.say("Open the portal", link="https://it.example")
    with pdf.table([["Item", "Years"], ["Phone", "2"]]):
        pass
    data = bytes(pdf.output())
    assert outline("kit.pdf", data) == {
        "Laptops": [PARAGRAPH, "1. Back up your files.", "2. Return the charger."],
        "Phones": ["Open the portal", "Item: Phone; Years: 2"],
    }
    [document] = read("kit.pdf", data, base_url="https://files.example/").documents
    phones = document.sections[1]
    assert (document.title, phones.page, phones.link) == ("Equipment", 2, "https://files.example/kit.pdf#page=2")
    assert phones.blocks[0].links == (Link("Open the portal", "https://it.example"),)


def test_a_scanned_pdf_is_reported(read):
    pdf = FPDF()
    pdf.add_page()
    pdf.image(Image.new("L", (40, 40)), w=150)
    assert "scanned" in read("scan.pdf", bytes(pdf.output())).skips[0].reason


def test_an_encrypted_pdf_is_reported(read):
    pdf = Handbook()
    pdf.set_encryption(owner_password="owner", user_password="reader")
    pdf.add_page()
    assert "encrypted" in read("locked.pdf", bytes(pdf.output())).skips[0].reason
