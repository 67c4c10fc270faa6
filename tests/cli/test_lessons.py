"""Lessons: on the screen, at the plain prompt and in a batch; their list, and progress."""
import json
import re
from concurrent.futures import ThreadPoolExecutor

from screen import ScreenTest
from support import ROOT, CliTest

LESSONS = sorted((ROOT / "samples/lessons").glob("*.ws"))
NO_DEVICE = {"VK_ICD_FILENAMES": "/nonexistent.json", "VK_DRIVER_FILES": "/nonexistent.json"}
SMALL = """
    wave 32
    shader if (id < 12) {
    asm v_cmp_gt_u32 vcc_lo, 12, v0
    asm s_endpgm
    lesson A compare
    say Which lanes?
    predict lanes vcc is 0-11 after step
    mistake 0-12 {Twelve is not
                  below twelve.}
"""


def stops(lesson):
    """For each page but the last: None, or the right answer, a wrong one and what that gets."""
    pattern = (r"^pause$|^predict (lanes )?.*? is (.*?)(?: after .*)?$"
               r"(?:\nmistake (.*?) \{(\S+ \S+))?")
    return [match[2] and (match[2], match[3] or "31", match[4])
            for match in re.finditer(pattern, lesson.read_text(), re.MULTILINE)]


def words(text):
    return " ".join(text.split())


class OnTheScreen(ScreenTest):
    def walk(self, number, right):
        """Every page has to fit 80x24 whole, beside the code and the source."""
        beside = "Source" if number < len(LESSONS) else "SPIR-V"
        screen = self.see_whole("Code", beside, LESSONS[number - 1].name, "^› Enter")
        pages = stops(LESSONS[number - 1])
        for stop in pages:
            page = screen.split("Output")[1].split("\n", 1)[1].rsplit("\n", 3)[0]
            self.send(f"\n{stop[0] if right else stop[1]}\n" if stop else "\n")
            screen = self.see_whole(r"^› Enter|lesson is over", "Output", "q quit$",
                                    without=re.escape(page))
            self.assertIn(beside, screen, screen)
            if stop:
                self.assertIn("Right: " if right else "Not quite.", screen)
            if stop and stop[2]:
                verdict = words(screen.split("\n\n")[0].split("Output")[1])
                self.assertEqual(stop[2].replace("`", "") in verdict, not right, screen)
        asked = sum(map(bool, pages))
        self.assertIn(f"over, with {asked if right else 0} of {asked} right", screen)
        self.assertEqual("› Enter opens" in screen, number < len(LESSONS), screen)

    def walk_all(self, right):
        self.open("learn", "next", **({} if right else NO_DEVICE))
        for number in range(1, len(LESSONS) + 1):
            self.walk(number, right)
            self.press("Enter")
        self.press("q")
        self.see("status 0")

    def test_every_lesson_with_right_answers(self):
        self.assertEqual(len(LESSONS), 14)
        self.walk_all(right=True)
        self.assertEqual(len(re.findall(r"done, (\d) of \1", self.wavestep("learn").stdout)), 14)
        self.assertIn("every lesson is done", self.wavestep("learn", "next", status=2).text)

    def test_every_lesson_with_wrong_answers_and_no_device(self):
        self.walk_all(right=False)

    def test_the_page_stays_while_the_learner_steps(self):
        self.open("learn", "4")
        self.press("s", "s", "s")
        self.see("step 5", "inner condition")
        self.type("print s4")
        self.see(":print s4", without="inner condition")
        self.press("Enter")
        self.see("inner condition", "^:answer")
        self.send("10-15\n")
        self.see("step 3", "Right: lanes 10-15")


class AtThePrompt(CliTest):
    def take(self, *answers, script=SMALL, status=0):
        return words(self.wavestep("learn", self.write("own.ws", script), status=status,
                                   stdin="".join(f"{line}\n" for line in answers)).text)

    def test_each_lesson_shows_source_code_spirv_and_glsl(self):
        def take(lesson):
            keys = "".join(f"{stop[0] if stop else ''}\n" for stop in stops(lesson))
            return self.wavestep("learn", lesson, stdin=keys).stdout
        with ThreadPoolExecutor(2) as pool:
            texts = list(pool.map(take, LESSONS))
        for lesson, text in zip(LESSONS, texts):
            for line in re.findall(r"^shader (.*)", lesson.read_text(), re.MULTILINE):
                self.assertIn(line, text)
            for pattern in (r"0x\w+ +s_endpgm", r" %\d+ = Op", r"(?m) \w+ = .*;( +//|$)",
                            r"over, with (\d) of \1 right"):
                self.assertRegex(text, pattern, lesson.name)
        self.assertRegex(texts[9], r"(?s)no divergence.*s_bcnt1_i32_b64 s0, vcc\n  s0 differs")
        self.assertRegex(texts[-1], r"(?s)this as: v_cmpx_gt_u32.*OpUGreaterThan.*vcc should be")

    def test_the_last_lessons_folder_leads_where_it_says(self):
        self.assertIn("v_cmpx_gt_i32 is computed as v_cmpx_gt_u32",
                      self.wavestep("diverge", ROOT / "samples/lessons/dumps", status=1).text)

    def test_lanes_can_be_spelled_many_ways(self):
        for answer in ("0-11", "0xfff", "0b111111111111", "lanes 0 to 11", "11..4, 3 0-2 and 1",
                       "answer 0 - 11"):
            self.assertIn("Right: lanes 0-11.", self.take(answer))

    def test_a_wrong_answer_gets_its_lanes_and_their_cause(self):
        text = self.take("0-12")
        self.assertIn("You wrongly had lane 12. In lane 12, vcc[12] = 0 was made by "
                      "`v_cmp_gt_u32_e32 vcc_lo, 12, v0` from v0[12] = 12.", text)
        self.assertIn("Twelve is not below twelve.", text)
        text = self.take("even")
        self.assertIn("You left out lanes 1, 3, 5, 7, 9, 11. You wrongly had lanes 12, 14,", text)
        self.assertNotIn("Twelve", text)

    def test_a_slip_of_the_hand_is_not_an_answer(self):
        text = self.take("0-32", "0-", "3 x", "predict", "asm s_nop 0", "0-11", status=2)
        self.assertIn("there is no lane 32; they are 0 to 31", text)
        self.assertIn("with 1 of 1 right", text)

    def test_reload_starts_the_lesson_again(self):
        self.assertRegex(self.take("3", "reload", "0-11"), "0 of 1 right.*Which.*1 of 1 right")

    def test_a_learners_breakpoint_does_not_change_the_answer(self):
        self.assertIn("Right: lanes 2-31.", self.wavestep(
            "learn", "5", stdin="break v_lshrrev_b32\n2-31\n").text)

    def test_giving_up_scores_nothing(self):
        self.assertIn("The answer: lanes 0-11. The lesson is over, with 0 of 1", self.take("?"))

    def test_the_interpreter_judges_and_a_batch_run_checks_the_script(self):
        script = SMALL.replace("is 0-11", "is 0-3")
        self.assertIn("Right: lanes 0-11", self.take("0-11", script=script))
        self.assertIn("t.ws:7: the script's answer is wrong; the interpreter has lanes 0-11",
                      self.script(script, status=1))

    def test_a_lesson_has_only_a_scripts_rights(self):
        self.assertIn("--trust", self.take("0", script=SMALL.replace("step", "save x"), status=2))
        self.assertIn("only `gpu`", self.script(SMALL + "on-device save x", status=2))
        self.assertFalse((self.folder / "x").exists())

    def test_a_batch_run_needs_no_device(self):
        text = self.wavestep("run", "samples/lessons", env=NO_DEVICE).stdout
        self.assertIn("`diverge` is left out", text)
        self.assertIn("14 passed, 0 failed", text)


class Progress(CliTest):
    NAME = "state/wavestep/lessons.json"

    def finish(self):
        self.write("class/a.ws", SMALL)
        return self.wavestep("learn", "class", "next", stdin="0-11\n").text

    def test_the_first_releases_file_is_read_and_added_to(self):
        stored = (ROOT / "tests/data/first-release/lessons.json").read_text()
        self.write(self.NAME, stored)
        self.assertRegex(self.wavestep("learn").stdout,
                         r"(?s)1 +A wave[^\n]* done, 4 of 4 right\n▶ 2.*else +done, 4 of 5 right"
                         r".*14 +Hunting[^\n]* done")
        self.assertIn("A masked store", self.wavestep("learn", "next").stdout)
        self.finish()
        lessons = json.loads(stored)["lessons"] | {"a.ws": {"right": 1, "asked": 1}}
        self.assertEqual(json.loads((self.folder / self.NAME).read_text()),
                         {"version": 1, "lessons": lessons})
        self.assertRegex(self.wavestep("learn", "class").stdout, r"A compare +done, 1 of 1")

    def test_a_damaged_or_newer_file_is_reported_and_kept(self):
        for content, cause in (('{"version": 2}', "a newer wavestep"), ('{"ver', "delete the")):
            self.write(self.NAME, content)
            self.assertIn(cause, self.finish())
            self.assertEqual((self.folder / self.NAME).read_text(), content)

    def test_a_lesson_that_is_not_there(self):
        self.assertIn("give 1 to 14", self.wavestep("learn", "15", status=2).text)
