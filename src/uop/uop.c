// Facts about micro-ops and their lists.
#include "uop/uop.h"

const char *uop_name(UopKind kind)
{
#define X(kind, name, class) name,
    static const char *const names[] = {UOP_KINDS(X)};
#undef X
    return names[kind];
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
