"""A use of every subcommand, command and key, and what each one's cost may grow with."""
import re
from dataclasses import dataclass
from enum import Flag, auto
from pathlib import Path
from typing import Iterator

from measure import Bench, Failed, run


class Job(Flag):
    SCREENFUL = 0
    CODE = auto()  # the program's length, or the run's
    MEMORY = auto()


@dataclass(frozen=True)
class Trial:
    kind: str  # subcommand, command or key
    steps: tuple[str, ...]  # only the last is timed
    job: Job
    file: str = "shader.ws"  # what the debugger opens

    def __str__(self) -> str:
        return "; ".join(self.steps) + ("" if self.file == "shader.ws" else f" ({self.file})")


SCREENFUL, CODE, MEMORY = Job.SCREENFUL, Job.CODE, Job.MEMORY
BOTH = CODE | MEMORY  # as for a device, which has its own copy of memory
ON = "--device interpreter"
AUDIT = f"audit --arch gfx1030 --translator 'wavestep adapter' --filter v_not_b32 {ON}"

# A comma parts trials, and a semicolon the steps of one. `&&` joins commands into one step.
# A command's own comma has a backslash before it.
SUBCOMMANDS = {
    SCREENFUL: f"opcodes, devices, help, learn, {AUDIT}",
    CODE: f"""shader.ws, dump.bin, run shader.ws, run --check shader.ws, run --check dump.bin,
        summary shader.ws, summary dump.bin, decompile shader.ws, disasm shader.ws,
        translate shader.ws -o x.spv, translate --glsl shader.ws -o x.glsl, census dump.bin,
        report {ON} shader.ws -o x.html, {AUDIT} dump.bin""",
    BOTH: f"""run --gpu {ON} shader.ws, diverge {ON} faulty.ws, diverge pair.ws,
        diverge {ON} --translator 'wavestep adapter' shader.ws, shrink {ON} faulty.ws,
        shrink pair.ws, report pair.ws -o x.html, record shader.ws -o x.wtrace,
        record --gpu {ON} shader.ws -o x.wtrace, record shader.ws -o x.wtrace; run x.wtrace,
        record shader.ws -o x.wtrace; diff x.wtrace x.wtrace""",
}

# These are typed at step 0. Set-up takes effect at the next step.
SET_UP = {
    SCREENFUL: """case new; asm s_endpgm, case new; words 0xBF810000, case new; shader x = 1,
        case new; fetch words 0xBE802000, arg u32 1, lesson Scale; say hello,
        lesson Scale; pause, lesson Scale; predict s2 is 0""",
    CODE: """arch gfx1013 && step, load shader.s && step, stage compute && step, groups 3 && step,
        threads 64 && step, lds 1024 && step, buffer more 4096 && step, image more size 8 && step,
        rsrc1 0xF0008 && step, rsrc2 0x10084 && step, rsrc3 0 && step, scratch 16 && step,
        primitive 3 && step, ring 256 && step, wave 64 && step, set data.u32[0] = 1 && step,
        lesson Scale""",
}

# Likewise, for the pixel shader that has a module.
PIXEL_SET_UP = {
    CODE: """ps-input 2 && step, triangle {0\\, 0} {9\\, 0} {0\\, 9} && step, face float && step,
        export-format 0 32_abgr && step, tile 8 8 && step, attribute 0 flat && step, invent,
        module pair.spv, module pair.spv; info module, module pair.spv; layout shadps4,
        module pair.spv; layout kytyps5, module pair.spv; layout sharpemu,
        module pair.spv; bind storage 0 data, module pair.spv; bind push u32 {1}""",
}

# For a module with no guest.
MODULE_ALONE = {
    SCREENFUL: "bind uniform 0 data size 4, bind constant 0 1",
    MEMORY: "bind uniform 0 data size 4; dispatch",
}

# These are typed half way through the program.
COMMANDS = {
    SCREENFUL: """step, next, step-line, next-line, reverse-step, reverse-next, reverse-step-line,
        reverse-next-line, until, reverse-until, goto +10, goto -10, start, restart, wave 1, lane 3,
        break, tbreak last, watch v4, watch data, watch data; step, catch nan,
        break; condition 1 v4 > 0, break; ignore 1 2, break; commands {print v4}, break; delete,
        break; clear, break; disable, break; enable, break; info breakpoints, print v4,
        print data.u32[9] @8, expect s2 == 0, display v4, display v4; undisplay, select last,
        disassemble, list, spirv, glsl, lowerings masks subgroup, explain, exec-history, timeline,
        info registers, info masks, info sgprs, info vgprs, info waves, format v4 f32, unfold v4,
        fold v4, x/16f32 data, info memory, info program, info labels, info events,
        describe tsharp s[12:19], qmd 2.2, view v4, set v4 = 1,
        set data.u32[0] = 1, patch pc s_nop 0, patch pc s_nop 0; step, against,
        mistranslate middle s_nop 0, float host, masks subgroup, translator off, save x.ws,
        source echo.ws, echo, help, apropos wave, gpu; x/16f32 data""",
    CODE: """run, continue, finish, until last, reverse-continue, reverse-finish, goto end, group 1,
        backtrace, watch data; continue, watch data; reverse-continue, catch nan; continue,
        break v_fma*, disassemble all, list all, spirv all, glsl all, summary, decompile,
        search v_fma, why v4, why exec[5], why v4 depth 100, why data.u32[0], check, profile,
        resume""",
    BOTH: """case new, open shader.ws, reload, gpu, gpu; step; gpu, diverge, on-device gpu,
        gpu whole, mistranslate middle v_sub_f32 v4\\, v5\\, v4; shrink, record x.wtrace here,
        record x.wtrace here; case new; replay x.wtrace,
        record x.wtrace here; case new; replay x.wtrace; goto 9; recorded""",
    MEMORY: "dump data x.bytes, locate 0x12345678, view tsharp s[12:19]",
}

# In the pair, once its module's lines have been found.
BESIDE_MODULE = {SCREENFUL: "spirv; step; spirv, glsl; step; glsl", CODE: "spirv all"}

# What has no trial of its own, and where its time is.
TIMED_ELSEWHERE = {"adapter": "--translator", "quit": "wavestep FILE", "mistake": "answer"}

# What is typed after a key that opens the prompt.
ANSWERS = {"t": "+10", "B": "v4 > 0", "x": "nan", "=": "1", "P": "s_nop 0", ":": "echo",
           "/": "v_fma", "w": "", "y": "", "p": "", "D": ""}
KEY_JOBS = {**dict.fromkeys("cCuUfFe}{yKa$%^", CODE), **dict.fromkeys("gdR", BOTH)}


def parse(kind: str, table: dict[Job, str], *first: str, file: str = "shader.ws") -> list[Trial]:
    return [Trial(kind, (*first, *(step.strip() for step in trial.replace("\\", "").split(";"))),
                  job, file)
            for job, trials in table.items() for trial in re.split(r"(?<!\\),", trials)]


def key_bindings() -> list[tuple[str, str]]:
    """Each binding's first key, and its command."""
    table = (Path(__file__).resolve().parents[2] / "ui/keys.c").read_text()
    rows = re.findall(r"\{\.keys = \{('\\?.'|\w+).*?\}, \"(.*?)\"", table)
    if len(rows) != table.count(".keys ="):
        raise Failed("some rows of ui/keys.c were not understood")
    names = {"' '": "SPACE", "'\\t'": "TAB", "CONTROL": "CONTROL_L"}
    return [(names.get(name) or name.strip("'").removeprefix("INPUT_"), command)
            for name, command in rows]


def key_trials() -> Iterator[Trial]:
    """Each key, and a step with each pane and the next layout in sight."""
    for key, command in key_bindings():
        typed = f"{key}{ANSWERS[key]} ENTER" if command.endswith("...") else key
        first = ("/v_fma ENTER",) if command.startswith("find-") else ()
        if command not in TIMED_ELSEWHERE:
            yield Trial("key", (*first, typed), KEY_JOBS.get(key, SCREENFUL))
        if re.match("pane (?!next|previous|keys)", command) or key == "SPACE":
            yield Trial("key", (key, "s"), SCREENFUL)
    yield Trial("key", (":mouse off ENTER",), SCREENFUL)
    for pane in "45":  # the module's SPIR-V and GLSL
        yield Trial("key", (":goto 100 ENTER", pane, "s"), SCREENFUL, "pair.ws")


def all_trials() -> list[Trial]:
    return [*parse("subcommand", SUBCOMMANDS), *parse("command", SET_UP),
            *parse("command", PIXEL_SET_UP, file="pixel.ws"),
            *parse("command", MODULE_ALONE, file="module.ws"),
            Trial("command", ("answer 1",), CODE, "lesson.ws"),
            *parse("command", COMMANDS, "until middle"),
            *parse("command", BESIDE_MODULE, "goto 100", file="pair.ws"), *key_trials()]


def check_all_are_tried(bench: Bench, trials: list[Trial]) -> None:
    """Against the program's own lists."""
    usage, topics = (run([bench.wavestep, word]).output for word in ("--help", "help"))
    subcommands = re.findall(r"^wavestep ([a-z]+)", usage, re.MULTILINE)
    listed = re.sub(r"\n +", " ", topics.split("\n\n")[0])
    commands = [name for row in listed.splitlines() for name in row.split(None, 1)[1].split(", ")]
    started = [trial.steps[-1] for trial in trials if trial.kind == "subcommand"]
    typed = [*(trial.steps[-1].lstrip(":") for trial in trials if trial.kind != "subcommand"),
             *(command.replace("find-next", "find") for _, command in key_bindings())]
    missing = [name for names, uses in ((subcommands, started), (commands, typed)) for name in names
               if name not in TIMED_ELSEWHERE and
               not any(re.match(rf"{name}([ /]|$)", use) for use in uses)]
    if missing or not subcommands:
        raise Failed(f"scale_trials.py has no trial of: {', '.join(missing) or 'any subcommand'}")
