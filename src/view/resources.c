// What the search for a state has learnt of a program's resources, for the pages of code and
// memory.
#include "base/limits.h"
#include "flow/names.h"
#include "invent/invent.h"
#include "view/pages.h"

enum { MOST_USERS = 4, MOST_SOURCES = 2 };

static const Usage *usage_of(const Viewer *viewer)
{
    const Session *session = viewer->session;
    return session->invention && !session->outdates_invention ? invent_usage(session->invention)
                                                              : NULL;
}

bool viewer_shows_lds(const Viewer *viewer)
{
    uint32_t size = viewer->session->launch.lds_bytes;
    return size && (viewer->code.uses_lds || size != LIMIT_LDS_BYTES);
}

static bool is_reached_at(const InputRegion *region, int64_t pc)
{
    VEC_EACH (each, &region->pcs)
        if (*each == pc)
            return true;
    return false;
}

void render_resource_name(const Viewer *viewer, int64_t pc, Styled *out)
{
    const Usage *usage = usage_of(viewer);
    for (size_t i = 0; usage && i < usage->regions.count; i++) {
        const InputRegion *region = usage->regions.items[i];
        if (region->use == USE_NONE || region->use == USE_SAMPLER || !is_reached_at(region, pc))
            continue;
        char *name = region_name(usage, region, &viewer->session->launch);
        styled_printf(out, ROLE_INVENTED, " %s", name);
        free(name);
        return;
    }
}

// A region that several descriptors stand for has a buffer for each: data0, data0_1.
static const InputRegion *region_of(const Usage *usage, const Launch *launch, const char *buffer)
{
    VEC_EACH (region, &usage->regions) {
        char *name = (*region)->use == USE_NONE ? NULL : region_name(usage, *region, launch);
        bool is_its = name && starts_with(buffer, name) && strchr("_", buffer[strlen(name)]);
        free(name);
        if (is_its)
            return *region;
    }
    return NULL;
}

static void add_field(const Usage *usage, const Launch *launch, const InputField *field,
                      Styled *out)
{
    unsigned first = field->offset / 4;
    char *holder = field->region->use != USE_NONE
                       ? region_name(usage, field->region, launch)
                       : alloc_string(field->region == usage->vgprs ? "v" : "s");
    styled_printf(out, ROLE_SCALAR, field->dwords > 1 ? "%s[%u:%u]" : "%s[%u]", holder, first,
                  first + field->dwords - 1);
    free(holder);
}

void render_buffer_use(const Viewer *viewer, const char *name, Styled *out)
{
    const Usage *usage = usage_of(viewer);
    const Launch *launch = &viewer->session->launch;
    const InputRegion *region = usage ? region_of(usage, launch, name) : NULL;
    if (!region)
        return;
    size_t sources = 0;
    VEC_EACH (holder, &usage->regions)
        VEC_EACH (field, &(*holder)->fields) {
            if ((*field)->target != region || sources++ >= MOST_SOURCES)
                continue;
            styled_add(out, ROLE_DIM, sources == 1 ? "  from " : ", ");
            add_field(usage, launch, *field, out);
        }
    styled_add(out, ROLE_DIM, sources > MOST_SOURCES ? " and more" : "");
    const char *deed = region->atomic || (region->read && region->written) ? "changed"
                       : region->written                                   ? "written"
                                                                           : "read";
    for (size_t i = 0; i < region->pcs.count && i < MOST_USERS; i++) {
        styled_printf(out, ROLE_DIM, i ? ", " : "  %s at ", deed);
        styled_printf(out, ROLE_PLAIN, "0x%x", region->pcs.items[i]);
    }
    if (region->pcs.count > MOST_USERS)
        styled_printf(out, ROLE_DIM, " and %zu more", region->pcs.count - MOST_USERS);
}
