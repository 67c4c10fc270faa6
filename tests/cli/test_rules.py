"""A divergence that comes from a measured rule of the hardware's names that rule."""
import json

from support import CliTest


class Rules(CliTest):
    def replay(self, line, values, right, wrong, arch="gfx1030"):
        """Records one instruction, alters its result, and returns the replay's divergence."""
        sets = "".join(f"set v{n} = {value:#x}\n" for n, value in enumerate(values))
        self.write("t.ws", f"arch {arch}\nthreads 1\nlds 16\nasm {line}\nasm s_endpgm\n{sets}run\n")
        self.wavestep("record", "t.ws", "-o", "t.wtrace")
        lines = (self.folder / "t.wtrace").read_text().splitlines(keepends=True)
        self.assertIn(right, lines[2])
        lines[2] = lines[2].replace(right, wrong)
        self.write("t.wtrace", "".join(lines))
        report = json.loads(self.wavestep("run", "--format", "json", "t.wtrace", status=1).stdout)
        return report["cases"][0]["divergences"][0]

    def test_a_rule_stands_in_for_a_vague_cause(self):
        found = self.replay("v_pk_max_i16 v3, v0, v1 neg_lo:[1,0]", [0x7FFF, 0x21B],
                            "0000021b", "00007fff")
        self.assertEqual((found["cause_id"], found["rule"]["id"]),
                         ("hardware-rule", "packed-integer-neg"))
        self.assertIn("AnyPS5", found["rule"]["source"])
        self.assertIn("rule packed-integer-neg: on this hardware, neg_lo and neg_hi flip",
                      self.wavestep("run", "t.wtrace", status=1).text)

    def test_a_rule_joins_a_cause_that_says_more(self):
        found = self.replay("v_subrev_f32 v3, v0, v1", [0x7FC00000, 0x7FD55555],
                            "ffc00000", "7fd55555")
        self.assertEqual((found["cause_id"], found["rule"]["id"]), ("nan-bits", "subrev-nan-order"))

    def test_a_plain_mistake_names_none(self):
        found = self.replay("v_pk_max_i16 v3, v0, v1 neg_lo:[1,0]", [0x7FFF, 0x21B],
                            "0000021b", "0000ffff")
        self.assertEqual((found["cause_id"], found.get("rule")), ("wrong-result", None))

    def test_a_rule_is_named_only_where_it_holds(self):
        for arch, right, wrong, rule in [("gfx1013", "00000000", "00800000", "flush-tiny"),
                                         ("gfx700", "00800000", "00000000", None)]:
            found = self.replay("v_mul_f32 v0, v0, v1", [0x3F7FFFFF, 0x800000], right, wrong, arch)
            self.assertEqual(found.get("rule", {}).get("id"), rule)

    def test_a_store_names_its_rule(self):
        found = self.replay("ds_max_f32 v1, v0", [0x7FA00000, 0], "0000e07f", "00000000")
        self.assertEqual((found["cause_id"], found["rule"]["id"]), ("hardware-rule", "atomic-nans"))
