// Facts about micro-ops and their lists.
#include "uop/uop.h"

static const struct {
    const char *name;
    UopClass class;
} kinds[] = {
#define X(kind, name, class) {name, CLASS_##class},
    UOP_KINDS(X)
#undef X
};

UopClass uop_class(UopKind kind)
{
    return kinds[kind].class;
}

const char *uop_name(UopKind kind)
{
    return kinds[kind].name;
}

unsigned uop_width(const UopList *list, UopType type)
{
    static const uint8_t widths[] = {[TYPE_BOOL] = 1, [TYPE_B32] = 32, [TYPE_B64] = 64};
    return type == TYPE_MASK ? list->wave_size : widths[type];
}

void uop_list_free(UopList *list)
{
    VEC_FREE(&list->ops);
    VEC_FREE(&list->args);
    free(list->name);
    *list = (UopList){0};
}

const Uop *uop_flow(const UopList *list)
{
    if (!list->ops.count || uop_class(VEC_LAST(&list->ops).kind) != CLASS_FLOW)
        return NULL;
    return &VEC_LAST(&list->ops);
}
