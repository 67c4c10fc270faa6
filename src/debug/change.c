// Changing state: `set` in set-up and in mid-run, and `patch`.
#include <inttypes.h>

#include "base/bits.h"
#include "presets.h"

// Takes the cells of one `set`. Those that follow each other in memory are written together.
typedef struct {
    Session *session;
    Wave *wave;   // if registers are written in place
    uint8_t *lds; // likewise
    VEC(Edit) edits;
} Writer;

void preset_free(Preset *preset)
{
    expr_free(preset->place);
    values_free(&preset->values);
    VEC_FREE(&preset->effect);
}

static bool write_cell(void *context, const Pairing *pairing, Error *error)
{
    (void)error;
    Writer *writer = context;
    const Place *cell = &pairing->cell;
    size_t size = view_bytes(cell->view);
    if (!place_is_memory(cell)) {
        place_write_register(cell, writer->session->program, writer->wave, pairing->bits);
    } else if (writer->lds) {
        memcpy(writer->lds + cell->at.first, &pairing->bits, size);
    } else {
        const Edit *last = writer->edits.count ? &VEC_LAST(&writer->edits) : NULL;
        if (!last || last->at.first + last->bytes.count != cell->at.first)
            VEC_PUSH(&writer->edits, (Edit){.at = cell->at});
        VEC_APPEND(&VEC_LAST(&writer->edits).bytes, &pairing->bits, size);
    }
    return true;
}

static bool write_values(Writer *writer, const Preset *preset, const Scope *scope, Error *error)
{
    Place place;
    return (expr_locate(preset->place, scope, &place, error) &&
            values_spread(&preset->values, &place, scope, write_cell, writer, error)) ||
           error_locate(error, preset->origin.file, preset->origin.line);
}

// Hands the edits to the machine, or with none to the launch; or drops them unless `ok`.
static bool commit(Writer *writer, bool ok)
{
    Session *session = writer->session;
    VEC_EACH (edit, &writer->edits) {
        if (ok && session->machine) {
            edit->wave = session->wave;
            machine_edit(session->machine, *edit);
            continue;
        }
        if (ok)
            launch_write(&session->launch, edit->at.first, edit->bytes.items, edit->bytes.count);
        VEC_FREE(&edit->bytes);
    }
    VEC_FREE(&writer->edits);
    return ok;
}

// ---- Set-up.

static Storage kind_of(const Preset *preset)
{
    return preset->place->place.at.in;
}

static void apply_preset(Writer *writer, Preset *preset, const Scope *scope)
{
    Error error;
    Session *session = writer->session;
    if (commit(writer, write_values(writer, preset, scope, &error)) || session->preset_error.kind)
        return;
    session->preset_error = error;
    preset->failed = true;
}

static void preset_group(void *context, const uint32_t group[3], uint8_t *lds, size_t size)
{
    (void)size;
    Session *session = context;
    Scope scope = {.launch = &session->launch, .group = group, .lds = lds, .lane = NO_LANE};
    VEC_EACH (preset, &session->presets)
        if (kind_of(preset) == IN_LDS)
            apply_preset(&(Writer){session, .lds = lds}, preset, &scope);
}

static bool is_same_in_every_wave(const Expr *expr)
{
    bool varies =
        expr->kind == EXPR_PLACE || (expr->kind >= EXPR_THREAD && expr->kind <= EXPR_STEP);
    for (size_t i = 0; i < COUNT_OF(expr->operands) && expr->operands[i]; i++)
        varies |= !is_same_in_every_wave(expr->operands[i]);
    return !varies;
}

static bool has_one_effect(const Preset *preset)
{
    const Expr *index = preset->place->operands[0];
    bool same = kind_of(preset) != IN_PC && (!index || is_same_in_every_wave(index));
    VEC_EACH (item, &preset->values.items)
        same = same && is_same_in_every_wave(item);
    return same;
}

static uint32_t *dwords_of(const Preset *preset, Wave *wave, size_t *count)
{
    Location at = preset->place->place.at;
    *count = at.in == IN_VECTOR ? at.count * MAX_LANES : at.count;
    return at.in == IN_VECTOR ? wave->vector[at.first] : &wave->scalar[at.first];
}

// Tries it on all ones and on all zeros, and leaves the wave as it was.
static void find_effect(Writer *writer, Preset *preset, const Scope *scope)
{
    size_t count;
    uint32_t *dwords = dwords_of(preset, writer->wave, &count);
    uint32_t *before = alloc_copy(dwords, count * sizeof *dwords);
    for (int byte = -1; byte <= 0; byte++) {
        memset(dwords, byte, count * sizeof *dwords);
        apply_preset(writer, preset, scope);
        VEC_APPEND(&preset->effect, dwords, count);
    }
    memcpy(dwords, before, count * sizeof *dwords);
    free(before);
}

// Working expressions out anew for each wave would take longer than most shaders do.
static void preset_registers(Writer *writer, Preset *preset, const Scope *scope)
{
    if (!preset->effect.count && (scope->wave->index || scope->group[0]) && has_one_effect(preset))
        find_effect(writer, preset, scope);
    if (!preset->effect.count) {
        apply_preset(writer, preset, scope);
        return;
    }
    size_t count;
    uint32_t *dwords = dwords_of(preset, writer->wave, &count);
    for (size_t i = 0; i < count; i++)
        dwords[i] = (dwords[i] & preset->effect.items[i]) | preset->effect.items[count + i];
}

static void preset_wave(void *context, Wave *wave)
{
    Session *session = context;
    Scope scope = {.launch = &session->launch, .wave = wave, .group = wave->group, .lane = NO_LANE};
    VEC_EACH (preset, &session->presets)
        if (!place_is_memory(&preset->place->place))
            preset_registers(&(Writer){session, .wave = wave}, preset, &scope);
}

static void apply_once(Session *session, Storage kind, size_t first)
{
    Scope scope = {.launch = &session->launch, .machine = session->machine, .lane = NO_LANE};
    for (size_t i = first; i < session->presets.count; i++)
        if (kind_of(&session->presets.items[i]) == kind)
            apply_preset(&(Writer){.session = session}, &session->presets.items[i], &scope);
}

static void drop_failed_presets(Session *session)
{
    for (size_t i = session->presets.count; i-- > 0;) {
        if (session->presets.items[i].failed) {
            preset_free(&session->presets.items[i]);
            VEC_REMOVE(&session->presets, i);
            session->presets_stored--;
        }
    }
}

bool presets_start_machine(Session *session, Error *error)
{
    Presets *presets = &session->launch.presets;
    *presets = (Presets){.context = session};
    VEC_EACH (preset, &session->presets) {
        const Place *place = &preset->place->place;
        preset->effect.count = 0;
        if (place->at.in == IN_LDS)
            presets->start_group = preset_group;
        else if (!place_is_memory(place))
            presets->start_wave = preset_wave;
        if (place->at.in == IN_VECTOR)
            presets->vector_count = MAX(presets->vector_count, place->at.first + place->at.count);
    }
    session->preset_error.kind = ERROR_NONE;
    apply_once(session, IN_MEMORY, session->presets_stored);
    session->presets_stored = session->presets.count;
    session->machine = machine_create(&session->launch, error);
    if (!session->machine)
        return false;
    apply_once(session, IN_GDS, 0);
    if (!session->preset_error.kind)
        return true;
    *error = session->preset_error;
    drop_failed_presets(session);
    return false;
}

// ---- Mid-run.

static void add_edit(Writer *writer, Edit edit, const void *bytes, size_t size)
{
    VEC_APPEND(&edit.bytes, bytes, size);
    VEC_PUSH(&writer->edits, edit);
}

static void edit_registers(Writer *writer, const Place *place, const Wave *old)
{
    const Wave *wave = writer->wave;
    if (place->at.in == IN_PC)
        add_edit(writer, (Edit){.at.in = IN_PC, .at.first = wave->address}, NULL, 0);
    if (place->at.in == IN_SCALAR)
        add_edit(writer, (Edit){.at.in = IN_SCALAR, .at.first = place->at.first},
                 &wave->scalar[place->at.first], 4 * place->at.count);
    for (unsigned i = 0; place->at.in == IN_VECTOR && i < place->at.count; i++) {
        Edit edit = {.at.in = IN_VECTOR, .at.first = place->at.first + i};
        for (unsigned lane = 0; lane < MAX_LANES; lane++)
            edit.lanes |=
                (uint64_t)(wave->vector[edit.at.first][lane] != old->vector[edit.at.first][lane])
                << lane;
        add_edit(writer, edit, wave->vector[edit.at.first], sizeof wave->vector[0]);
    }
}

bool session_set(Session *session, Preset preset, Error *error)
{
    if (session_in_set_up(session)) {
        session_restart(session);
        VEC_PUSH(&session->presets, preset);
        return true;
    }
    Scope scope = session_scope(session);
    Wave changed = *scope.wave;
    Writer writer = {session, .wave = &changed};
    bool ok = write_values(&writer, &preset, &scope, error);
    edit_registers(&writer, &preset.place->place, scope.wave);
    preset_free(&preset);
    if (ok)
        session_note_edit(session);
    return commit(&writer, ok);
}

// ---- Code.

static bool instruction_size(Session *session, uint64_t pc, size_t *size, Error *error)
{
    const Program *program = session->program;
    for (uint64_t at = 0; at <= pc && at < program->code_size; at += *size) {
        const Lifted *lifted =
            machine_lifted(session->machine, program_address(program, at), MODE_DEFAULT);
        *size = lifted ? MAX(lifted->inst.size, 4) : 4;
        if (at == pc)
            return true;
    }
    return fail(error, ERROR_INPUT,
                "no instruction starts at pc %" PRIu64 " (0x%" PRIX64 "); `disassemble` lists them",
                pc, pc);
}

bool session_assemble_at(Session *session, uint64_t pc, const Statement *assembly, Bytes *code,
                         size_t *room, Error *error)
{
    if (!session_start(session, error) || !instruction_size(session, pc, room, error))
        return error_locate(error, assembly->origin.file, assembly->origin.line);
    AsmLine line = {assembly->text, assembly->origin.file, assembly->origin.line};
    Fence outer = fence_swap(fence_for(assembly->origin));
    Program *piece = program_assemble(session->program->target, &line, 1, error);
    fence_swap(outer);
    if (!piece)
        return false;
    VEC_APPEND(code, piece->image.items + piece->code_start, piece->code_size);
    program_free(piece);
    return true;
}

static bool pad_with_nops(Bytes *code, size_t room, Error *error)
{
    const uint32_t nop = 0xBF800000;
    while (code->count < room)
        VEC_APPEND(code, &nop, MIN(sizeof nop, room - code->count));
    return code->count == room || fail(error, ERROR_INPUT,
                                       "this takes %zu bytes, but the instruction there has only "
                                       "%zu; edit the source and `reload`",
                                       code->count, room);
}

bool session_patch(Session *session, uint64_t pc, const Statement *assembly, Error *error)
{
    Edit edit = {.at.in = IN_MEMORY, .is_patch = true};
    size_t room = 0;
    if (!session_assemble_at(session, pc, assembly, &edit.bytes, &room, error) ||
        !pad_with_nops(&edit.bytes, room, error)) {
        VEC_FREE(&edit.bytes);
        return false;
    }
    Program *program = session->program;
    if (session_in_set_up(session)) {
        session_restart(session);
        program_forget_survey(program);
        memcpy(program->image.items + program->code_start + pc, edit.bytes.items,
               MIN(edit.bytes.count, program->code_size - pc));
        VEC_FREE(&edit.bytes);
        return session_start(session, error);
    }
    edit.at.first = program_address(program, pc);
    machine_edit(session->machine, edit);
    session_note_edit(session);
    session->code_version++;
    return true;
}
