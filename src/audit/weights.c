// How likely a trial's fault is to touch a game's shader.
#include <fnmatch.h>

#include "base/bits.h"
#include "coder.h"
#include "state.h"

// Rough shares of a game's shaders that have an opcode, by judgement. The first match counts.
static const struct {
    const char *patterns; // as fnmatch's extended ones
    double share;
} shares[] = {
    {"*_@(f64|[iu]64|x2)|*_src2_*|*_pck*|s_scratch*|s_store*|s_atomic*|s_buffer_@(store|atomic)*",
     0.002},
    {"exp|s_endpgm|s_waitcnt|v_interp_p?_f32|[sv]_mov_b??|s_?(buffer_)load_*|image_sample|"
     "v_@(add|sub|subrev|mul|mac|mad|madak|madmk|fma|fmac|min|max|rcp|rsq)_f32|v_cvt_pkrtz*",
     0.9},
    {"v_cndmask_b32|v_cmp_@(lt|gt|le|ge|eq|ne|neq)_?32|v_@(sqrt|exp|log|floor|fract)_f32|s_wqm*|"
     "s_@(and|andn2|or)_b64|s_and_saveexec*|s_branch|s_cbranch_@(scc|vcc|exec)*|"
     "v_cvt_@(f32_[iu]32|[iu]32_f32)|v_@(and|or|lsh[lr]rev)_b32|v_@(add|sub)?(_nc|_co)_[iu]32|"
     "image_sample_@(l|lz)|?(t)buffer_load_@(format_|dword)*",
     0.4},
    {"v_cmp?(x)_*_?32|v_*_f32|v_@(mul|mad|min|max|bfe|ashrrev)_[iu]32*|v_mul_lo*|v_xor_b32|"
     "s_@(add|sub|mul|and|or|lshl|lshr|bfe|cmp|cselect|movk)*32|image_@(load|store)?(_mip)|"
     "image_sample_@(b|c|c_lz|d|lz_o)|image_gather4?(_c)?(_lz)|image_get_resinfo|v_interp_mov*|"
     "?(t)buffer_store_@(format_|dword)*|ds_@(read|write)?(2|2st64)_b*|ds_swizzle*|s_barrier|"
     "v_readfirstlane*",
     0.1},
    {"image_*|ds_*|buffer_*|global_*|flat_*|scratch_*", 0.01},
    {"*", 0.02},
};

static double opcode_share(Opcode opcode, const Census *game)
{
    if (game)
        return (double)game->opcodes[opcode].programs / (double)MAX(game->programs, 1U);
    for (size_t i = 0;; i++) {
        char *pattern = alloc_printf("@(%s)", shares[i].patterns);
        bool matches = !fnmatch(pattern, opcode_info(opcode)->name, FNM_EXTMATCH);
        free(pattern);
        if (matches)
            return shares[i].share;
    }
}

// An idiom is in no more shaders than its rarest opcode.
static double idiom_share(Target target, const AuditTrial *trial, const Census *game)
{
    Coder coder = {target, &trial->setup};
    trial->write(&coder, trial);
    double share = trial->share;
    Inst inst;
    for (size_t at = coder.shown[0]; at < coder.shown[1]; at += inst.size / 4) {
        isa_decode(target, (const uint8_t *)&coder.code.items[at], 4 * (coder.code.count - at),
                   &inst);
        // The other lines only stand for a shader's own work.
        if (inst.encoding <= ENC_SOPP || inst.encoding >= ENC_VINTRP)
            share = MIN(share, opcode_share(inst.opcode, game));
    }
    VEC_FREE(&coder.code);
    return share;
}

double trial_weight(Target target, const AuditTrial *trial, const Census *game)
{
    if (trial->subject.opcode)
        return trial->share * opcode_share(trial->subject.opcode, game);
    return game && trial->idiom ? idiom_share(target, trial, game) : trial->share;
}
