"""`wavestep report`: the page of a run."""
from html.parser import HTMLParser

from support import CliTest

MARKUP = "</td><script>alert(1)</script>&amp;<img src=x onerror='y'>"


class Page(HTMLParser):
    """Its tags, and the text of each table's cells, with a lane as '#', '.' or its digit."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.tables, self.text = set(), [], {}, ""
        self.rows = self.cell = None
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes += attrs
        if tag == "table":
            self.rows = self.tables[dict(attrs)["id"]] = []
        elif tag == "tr":
            self.rows.append([])
        elif tag in ("td", "th"):
            self.cell = self.rows[-1]
            self.cell.append("")
        elif tag == "i":
            self.handle_data({"lanes": "#", None: "."}.get(dict(attrs).get("class"), ""))

    def handle_endtag(self, tag):
        if tag in ("td", "th"):
            self.cell = None

    def handle_data(self, data):
        self.text += data
        if self.cell:
            self.cell[-1] += data


class Report(CliTest):
    def report(self, path, *options, status=0):
        self.wavestep("report", path, "-o", "out.html", *options, status=status)
        return Page((self.folder / "out.html").read_text())

    def test_it_has_the_four_columns_and_the_lanes(self):
        page = self.report("samples/lessons/03-if-else.ws")
        self.assertEqual(page.tables["code"][0], ["Source", "Machine code", "SPIR-V", "GLSL"])
        wanted = ("x = id + 10;", "v_add_nc_u32_e32 v1, 10, v0", "OpSelect", "v1 = exec_bit ?")
        for cell, text in zip(page.tables["code"][5], wanted):
            self.assertIn(text, cell)
        self.assertEqual(page.tables["lanes"][6][:3], ["6", "11111111 ######## ######## ........",
                                                       "s_andn2_saveexec_b32 s4, s4"])
        self.assertIn("16 lanes take this side", page.tables["lanes"][6][3])

    def test_text_from_the_input_stays_text_and_nothing_is_fetched(self):
        name = self.write("<b>&\"x.ws", f"shader {MARKUP}\x1b[2J\nasm s_endpgm\nrun\necho {MARKUP}")
        page = self.report(name)
        self.assertEqual(page.text.count(MARKUP), 2)
        self.assertEqual(page.text.count(name), 2)
        self.assertNotIn("\x1b", page.text)
        self.assertFalse(page.tags & {"script", "img", "b", "link"})
        for key, value in page.attributes:
            self.assertTrue(key != "src" and (key != "href" or value.startswith("#")))

    def test_a_long_run_of_a_long_program_is_cut_short(self):
        page = self.report(self.write("t.ws", "groups 100\nwords" + " 0xBF800000" * 1100 +
                                      " 0xBF810000\nrun\n" + "echo x\n" * 300))
        self.assertEqual((len(page.tables["lanes"]), len(page.tables["code"])), (501, 1001))
        for note in ("first 500 of 110100 steps", "first 1000 of 1101 instructions",
                     "and 100 more lines"):
            self.assertIn(note, page.text)

    def test_a_run_that_fails_gets_its_page(self):
        for script, cause in (("asm s_endpgm\nrun\nexpect s0 == 1", "expect failed"),
                              ("asm s_nop 0\nasm s_load_dword s0, s[0:1], 0", "outside"),
                              ("asm l: s_branch l", "limit")):
            page = self.report(self.write("t.ws", script), "--max-steps", 20, status=1)
            self.assertIn("failed", page.text)
            self.assertLess(page.text.index(cause), page.text.index("EXEC after each step"))

    def test_bad_input_leaves_no_page(self):
        self.wavestep("report", self.write("t.ws", "asm nonsense"), "-o", "out.html", status=2)
        self.assertFalse((self.folder / "out.html").exists())
