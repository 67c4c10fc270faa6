"""Recording, replaying and comparing traces."""
import gzip
import json
import re
import subprocess

from support import ROOT, CliTest

# Two groups of two waves, with LDS from the set-up, a barrier, a loop and stores.
PROGRAM = """
    arch gfx1030
    wave 32
    groups 2
    threads 40
    lds 256
    asm v_lshlrev_b32 v1, 2, v0
    asm ds_add_rtn_u32 v2, v1, v0
    asm s_barrier
    asm again:
    asm v_add_nc_u32 v2, s0, v2
    asm s_sub_u32 s1, s1, 1
    asm s_cbranch_scc0 again
    asm buffer_store_dword v2, v1, s[8:11], s2 offen
    asm s_endpgm
    buffer out 320 fill 7
    set out.u32[3] = 9
    set lds.u32[1] = {10, 20}
    set s0 = 3 + group.x
    set s1 = 1
    set s2 = 160 * group.x
    set s[8:11] = vsharp(out)
    """


class Traces(CliTest):
    def record(self, *options, name="t.wtrace", more=""):
        self.wavestep("record", self.write("t.ws", PROGRAM + more), "-o", name, *options)
        return self.folder / name

    def lines(self):
        return [json.loads(line) for line in self.record().read_text().splitlines()]

    def save(self, lines):
        self.write("changed.wtrace", "".join(json.dumps(line) + "\n" for line in lines))

    def replay(self, lines, status, *options):
        self.save(lines)
        return self.wavestep("run", "changed.wtrace", *options, status=status).text

    def test_recording_twice_gives_the_same_bytes(self):
        for name in ("t.wtrace", "t.wtrace.gz"):
            first = self.record(name=name).read_bytes()
            self.assertEqual(self.record(name=name).read_bytes(), first)
        self.assertEqual(gzip.decompress(first), (self.folder / "t.wtrace").read_bytes())

    def test_a_trace_replays_alone(self):
        self.record(name="t.wtrace.gz")
        (self.folder / "t.ws").unlink()
        text = self.wavestep("run", ".", "-e", "expect out.u32[41] == 18", env={"PATH": ""}).text
        self.assertIn("1 passed, 0 failed", text)

    def test_any_changed_bit_is_reported_at_its_step(self):
        lines = self.lines()
        tried = set()
        for line in lines:
            for member in ("registers", "memory", "lds") if "exec" in line else ():
                for key, value in list(line.get(member, {}).items())[:1]:
                    line[member][key] = value[:-1] + f"{int(value[-1], 16) ^ 1:x}"
                    self.save(lines)
                    report = json.loads(self.wavestep("run", "--format", "json", "changed.wtrace",
                                                      status=1).stdout)
                    self.assertEqual(report["cases"][0]["divergences"][0]["step"], line["step"])
                    line[member][key] = value
                    tried.add(member)
        self.assertEqual(len(tried), 3)

    def test_a_wrong_position_is_reported(self):
        for member, value, said in (("pc", "0x4", "wrong branch"), ("exec", "0x1", "lane mask"),
                                    ("wave", 1, "has it in wave 1"),
                                    ("memory", {"10": "00"}, "gives no memory there")):
            lines = self.lines()
            next(line for line in lines if line.get("step") == 2 and "exec" in line)[member] = value
            self.assertRegex(self.replay(lines, 1), f"(?s)step 2.*{said}")

    def test_damage_is_an_error_at_its_line(self):
        lines = self.lines()
        last = len(lines)
        self.assertIn(f"wtrace:{last - 1}: the trace stops here", self.replay(lines[:-1], 2))
        self.assertIn("wtrace:1: the trace stops here", self.replay(lines[:1], 2))
        self.assertIn(f"wtrace:{last - 1}: the end mark counts",
                      self.replay(lines[:-2] + lines[-1:], 2))
        self.assertIn("wtrace:1: this trace is of version 2",
                      self.replay([dict(lines[0], wtrace=2)] + lines[1:], 2))
        self.assertIn(f"wtrace:{last}: a step has no member \"registrs\"; did you mean",
                      self.replay(lines[:-1] + [{"pc": "0", "registrs": {}}] + lines[-1:], 2))
        for name in ("t.wtrace", "t.wtrace.gz"):
            path = self.record(name=name)
            path.write_bytes(path.read_bytes()[:-30])
            self.assertRegex(self.wavestep("run", name, status=2).text, r":\d+: .*cut short")

    def test_steps_may_be_partial(self):
        lines = self.lines()
        del lines[-1]["step_lines"]
        kept = [line for line in lines if "exec" not in line or line["step"] % 5 == 0]
        self.replay(kept, 0)
        for line in kept[:-1]:
            if "exec" in line:
                del line["exec"]
                line.pop("registers", None)
        self.replay(kept, 0)

    def test_changes_in_mid_run_are_recorded(self):
        self.script(PROGRAM + "step 2\nset v2[1] = 100\npatch 16 v_sub_nc_u32 v2, v2, v0\n"
                    "record t.wtrace\n", "--trust")
        self.wavestep("run", "t.wtrace", "-e", "expect out.u32[1] == 98")

    def test_a_fault_ends_the_trace_and_comes_again(self):
        self.write("t.ws", "arch gfx1030\nasm s_nop 0\nasm s_load_dword s2, s[0:1]\n")
        said = self.wavestep("record", "t.ws", "-o", "t.wtrace", status=1).text
        self.assertIn("ends early", said)
        self.assertIn("s_load_dword", self.wavestep("run", "t.wtrace", status=1).text)

    def test_a_devices_trace_is_compared_with_the_interpreters(self):
        self.record()
        self.record("--gpu", name="right.wtrace")
        self.record("--gpu", name="wrong.wtrace", more="mistranslate 16 v_or_b32 v2, s0, v2\n")
        self.assertIn("no difference in 44 steps",
                      self.wavestep("diff", "t.wtrace", "right.wtrace").text)
        self.wavestep("run", "--gpu", "right.wtrace")
        found = json.loads(self.wavestep("diff", "--format", "json", "t.wtrace", "wrong.wtrace",
                                         status=1).text)["difference"]
        self.assertEqual((found["step"], found["place"], found["lanes"], found["a"], found["b"]),
                         (6, "v2", [1], ["0x0000000d"], ["0x0000000b"]))
        self.assertIn("step 6", self.wavestep("run", "wrong.wtrace", status=1).text)

    def test_the_debugger_opens_at_the_first_difference(self):
        lines = self.lines()
        next(line for line in lines if line.get("step") == 6)["registers"]["v2"] = "3 b"
        self.replay(lines, 1)
        text = self.wavestep("changed.wtrace", stdin="recorded\nprint v2[1]\nrestart\nrun\n"
                             "print out.u32[41]\n", status=1).text
        self.assertRegex(text, r"(?s)Recorded for step 6:\nv2, lanes 0-1: 0x00000003 0x0000000b"
                               r".*(13|0x0000000D).*18")

    def test_a_write_that_the_device_leaves_out_is_in_its_trace(self):
        self.record()
        for pc, step in ((16, 6), (28, 12)):
            self.record("--gpu", name="lazy.wtrace", more=f"mistranslate {pc} s_nop 0\n")
            for words in (("run",), ("diff", "t.wtrace")):
                self.assertIn(f"step {step},", self.wavestep(*words, "lazy.wtrace", status=1).text)

    def test_no_member_goes_unchecked(self):
        header, *lines, end = self.lines()
        for line in ({"kind": "contents", "registers": {"s0": "1"}},
                     {"kind": "start", "pc": "4"}, {"kind": "edit", "step": 0, "exec": "1"},
                     {"pc": "0", "step_lines": 1}):
            self.assertRegex(self.replay([header, line, end], 2), ":2: .* has no member")
        self.assertIn("has no member", self.replay([header, *lines, dict(end, registers={})], 2))
        header["buffers"][0]["comment"] = "the output"
        self.replay([header, *lines, end], 0)

    def test_the_end_mark_may_give_the_final_memory(self):
        lines = [line for line in self.lines() if "exec" not in line]
        address = f"{int(lines[0]['buffers'][0]['address'], 16) + 164:x}"
        lines[-1] = {"end": "finished", "memory": {address: "12000000"}}
        self.replay(lines, 0)
        (self.folder / "changed.wtrace").rename(self.folder / "right.wtrace")
        lines[-1]["memory"][address] = "0x12 01"
        self.assertIn("out.u32[41] is 0x00000012 on the interpreter and 0x00000112 in the trace",
                      self.replay(lines, 1))
        self.assertIn("at the end",
                      self.wavestep("diff", "right.wtrace", "changed.wtrace", status=1).text)

    def test_a_trace_that_stops_is_run_no_further(self):
        self.replay([{"wtrace": 1, "arch": "ps5", "code": "ffff82bf"}, {"pc": "0"},
                     {"end": "stopped"}], 0, "--max-steps", 9)

    def test_version_1_fixes_the_length_of_a_turn(self):
        self.replay([{"wtrace": 1, "arch": "ps5", "code": "ffff82bf", "threads": [128]},
                     {"step": 16383, "wave": 0}, {"step": 16384, "wave": 1},
                     {"step": 32768, "wave": 0}, {"end": "stopped"}], 0)

    def test_an_emulators_few_lines_are_compared_and_shown(self):
        lines = [line for line in self.lines()[:-1] if "exec" not in line or
                 line["pc"] == "0x10" and line["wave"] == 1 and line.pop("step")]
        lines.append({"end": "finished"})
        self.replay(lines, 0)
        self.assertIn("no difference in 4 steps",
                      self.wavestep("diff", "changed.wtrace", "t.wtrace").text)
        self.assertRegex(self.wavestep("changed.wtrace", stdin="goto 15\nrecorded\n").text,
                         "Recorded for step 14:\nv2, lanes 0-7: 0x00000003")
        lines[-2]["registers"]["v2"] = "_ 0"
        self.save(lines)
        found = json.loads(self.wavestep("diff", "--format", "json", "changed.wtrace", "t.wtrace",
                                         status=1).text)["difference"]
        self.assertEqual([found[key] for key in ("step", "group", "wave", "pc", "lanes")],
                         [39, [1, 0, 0], 1, 16, [1]])
        self.assertIn("from step 37 to the end, wave 0 never comes to pc 0xc",
                      self.replay([*lines[:-2], {"pc": "c"}, lines[-1]], 1))
        self.assertIn("whether it is reached differs",
                      self.wavestep("diff", "t.wtrace", "changed.wtrace", status=1).text)
        self.save([dict(lines[0], code="000081bf", text_size=4), *lines[1:]])
        self.assertIn("different code",
                      self.wavestep("diff", "t.wtrace", "changed.wtrace", status=2).text)

    def test_a_trace_is_disassembled(self):
        self.assertEqual(self.wavestep("disasm", self.record()).stdout,
                         self.wavestep("disasm", "t.ws").stdout)

    def test_a_difference_in_a_pipe_is_no_hang(self):
        lines = self.lines()
        next(line for line in lines if line.get("step") == 6)["registers"]["v2"] = "3 b"
        (self.folder / "pipe.wtrace").symlink_to("/dev/stdin")
        self.assertIn("step 6 differs", self.wavestep(
            "run", "pipe.wtrace", stdin="\n".join(map(json.dumps, lines)), status=1).text)

    def test_a_buffer_may_have_the_name_of_one_of_the_launchs(self):
        self.record(more="scratch 16\nbuffer scratch 4 fill 5\n")
        self.wavestep("run", "t.wtrace", "-e", "expect scratch.u32[0] == 5")

    def test_version_1_still_replays(self):
        self.wavestep("run", ROOT / "tests/data/version-1.wtrace", "-e", "expect out.u32[1] == 16")

    def test_an_image_is_in_rows_unless_the_trace_says_tiled(self):
        self.wavestep("run", ROOT / "tests/data/version-1-tiled.wtrace", "-e", "expect v4[0] == 42")
        self.wavestep("record", ROOT / "tests/scripts/images.ws", "-o", "t.wtrace",
                      "--case", "an-image-takes-the-tiling-of-its-tsharp")
        self.wavestep("run", "t.wtrace", "-e", "expect v4[0] == 42")

    def test_the_manuals_example_and_its_header_alone(self):
        page = (ROOT / "man/wavestep-trace.5").read_text()
        lines = [json.loads(line) for line in re.findall(r"^\{.*", page, re.MULTILINE)]
        self.assertEqual(len(lines), 3)
        self.replay(lines, 0)
        self.replay(lines[:1], 0, "-e", "expect v1[2] == 7")

    def test_the_sample_emulator_is_caught_when_wrong(self):
        subprocess.run(["cc", ROOT / "samples/print-trace.c", "-o", self.folder / "print"],
                       check=True)
        self.write("right.wtrace", subprocess.check_output([self.folder / "print"]))
        self.write("wrong.wtrace", subprocess.check_output([self.folder / "print", "wrong"]))
        self.wavestep("run", "right.wtrace")
        self.assertRegex(self.wavestep("run", "wrong.wtrace", status=1).text,
                         r"(?s)step 1.*v_lshlrev_b32.*lanes 27-31")
