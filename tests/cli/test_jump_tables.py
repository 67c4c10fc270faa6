"""A switch that jumps through a table, in the whole module and in the code pane."""
from support import CliTest

# Each leaves in s[2:3] the arm for the byte offset in s1. Then an entry's text and size.
FORMS = {
    "64-bit offsets from a later pc": (["s_load_dwordx2 s[4:5], s[2:3], s1", "s_getpc_b64 s[2:3]",
                                        "base{n}: s_add_u32 s2, s2, s4", "s_addc_u32 s3, s3, s5"],
                                       ".quad {arm} - base{n}", 8),
    "distances back": (["s_load_dword s4, s[2:3], s1", "s_sub_u32 s2, s2, s4",
                        "s_subb_u32 s3, s3, 0"], ".long table{n} - {arm}", 4),
    "signed offsets, through the entry's own address": (
        ["s_add_u32 s4, s2, s1", "s_addc_u32 s5, s3, 0", "s_load_dword s4, s[4:5], 0",
         "s_ashr_i32 s5, s4, 31", "s_add_u32 s2, s2, s4", "s_addc_u32 s3, s3, s5"],
        ".long {arm} - table{n}", 4),
}


def two_switches(form):
    """Each group takes its own arm of both. Their tables lie end to end."""
    way, entry, size = form
    code, tables = [], []
    for n in range(2):
        code += [f"s_mul_i32 s1, s0, {size}", "s_getpc_b64 s[2:3]",
                 f"here{n}: s_add_u32 s2, s2, table{n} - here{n}", "s_addc_u32 s3, s3, 0",
                 *(line.format(n=n) for line in way), "s_setpc_b64 s[2:3]",
                 *(f"arm{n}{k}: v_add_nc_u32 v1, {10 ** n}, v1" for k in range(3))]
        tables += [f"table{n}:", *(entry.format(n=n, arm=f"arm{n}{k}") for k in range(3))]
    code += ["s_lshl_b32 s1, s0, 2", "buffer_store_dword v1, off, s[8:11], s1", "s_endpgm"]
    return "\n".join(["arch gfx1013", "groups 3", "threads 1",
                      *(f"asm {line}" for line in code + [".p2align 3"] + tables),
                      "buffer out 12", "set s0 = group.x", "set s[8:11] = vsharp(out)", "run",
                      "expect out.u32[0] == {33, 22, 11}", "gpu whole", "disassemble all"])


class JumpTables(CliTest):
    def test_each_form_is_followed(self):
        for name, form in FORMS.items():
            with self.subTest(name):
                lines = self.script(two_switches(form), "--device", "interpreter").splitlines()
                jumps = [line for line in lines if "s_setpc_b64" in line]
                self.assertEqual(len(jumps), 2)
                for jump in jumps:
                    pc = int(jump.split()[0], 16)
                    arms = ", ".join(hex(pc + 4 * k) for k in (1, 2, 3))
                    self.assertTrue(jump.endswith(f"s[2:3] to {arms}"), jump)
                self.assertEqual(sum("data 0x" in line for line in lines), 6 * form[2] // 4)
