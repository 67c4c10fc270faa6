// Any bytes, as a translator's reply and as a request to the adapter. A reply that is taken must be
// safe to bind, and must be taken again once written out.
#include "foreign/protocol.h"
#include "fuzz.h"

static void check_reply(const TranslatorReply *reply)
{
    VEC_EACH (element, &reply->elements) {
        REQUIRE(element->size <= UINT32_MAX && element->data.count <= element->size);
        VEC_EACH (window, &element->windows)
            REQUIRE(window->offset <= element->size &&
                    window->size <= element->size - window->offset);
    }
    json_t *json = reply_json(reply);
    char *text = json_dumps(json, 0);
    TranslatorReply again;
    Error error;
    REQUIRE(text && reply_parse(text, strlen(text), &again, &error));
    REQUIRE(again.refused == reply->refused && again.elements.count == reply->elements.count);
    reply_free(&again);
    free(text);
    json_decref(json);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    TranslatorReply reply;
    Error error = {0};
    bool ok = reply_parse(bytes, size, &reply, &error);
    REQUIRE_REASON(ok, error);
    if (ok)
        check_reply(&reply);
    reply_free(&reply);

    TranslatorRequest request = {0};
    error = (Error){0};
    REQUIRE_REASON(request_parse(bytes, size, &request, &error), error);
    request_free(&request);
    return 0;
}
