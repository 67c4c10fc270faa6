// Any bytes, as a BVH's descriptor, a ray and the nodes, which may point anywhere and at
// themselves. A program walks down from a node, and the nodes are described, explained and
// compared.
#include "base/bits.h"
#include "fuzz.h"
#include "isa/bvh.h"

typedef struct {
    uint32_t descriptor[4];
    uint32_t ray[12]; // the instruction's addresses, of which the first is the node
    uint8_t target, child, is_wide, is_half;
} Header;

enum { ADDRESS = 0x100000, RESULTS = 20 };

// `image_bvh_intersect_ray v[20:23], v[1:12], s[8:11]`, four times, each at a child of the last.
static void write_program(Console *console, const Header *header)
{
    fuzz_command(
        console, "words %#x %#x 0xBF8C0000 %#x 0x800C810C 0xBF0A840C 0xBF85FFF9 0xBF810000",
        0xF1989F01 | (header->is_wide & 1U) << 18, 0x00021401 | (header->is_half & 1U) << 30,
        0x7E020300 | (RESULTS + header->child % BVH_CHILDREN));
    fuzz_command(console, "threads 3");
}

// The lanes start at nodes of different kinds.
static void set_registers(Console *console, const Header *header)
{
    const uint32_t *words = header->descriptor, *ray = header->ray;
    fuzz_command(console, "set s[8:11] = {%#x, %#x, %#x, %#x}", words[0], words[1], words[2],
                 words[3]);
    fuzz_command(console, "set v1 = {%#x, %#x, %#x}", ray[0], ray[0] ^ 1, ray[0] ^ 4);
    for (unsigned i = 1; i < COUNT_OF(header->ray); i++)
        fuzz_command(console, "set v%u = %#x", i + 1, ray[i]);
}

// A box node gives its own children, or misses.
static void check_children(Console *console, const Header *header, const uint8_t *nodes,
                           size_t size)
{
    const Session *session = &console->session;
    Arch arch = session->program->target.arch;
    uint32_t kind = header->ray[0] & low_bits(BVH_KIND_BITS), children[BVH_CHILDREN];
    uint64_t at = (uint64_t)(header->ray[0] >> BVH_KIND_BITS) * BVH_NODE_BYTES;
    if (header->is_wide & 1 || kind < BVH_HALF_BOXES || at + sizeof children > size ||
        field_read(arch, BVH_base_address, header->descriptor) != ADDRESS ||
        field_read(arch, BVH_type, header->descriptor) < BVH_TYPE)
        return;
    memcpy(children, nodes + at, sizeof children);
    for (unsigned i = 0; i < BVH_CHILDREN; i++) {
        uint32_t result = session_wave(session)->vector[RESULTS + i][0];
        REQUIRE(result == BVH_MISS || result == children[0] || result == children[1] ||
                result == children[2] || result == children[3]);
    }
}

static void walk(Console *console, const Header *header, const uint8_t *nodes, size_t size)
{
    Session *session = &console->session;
    REQUIRE(fuzz_command(console, "buffer nodes %zu at %d", size, ADDRESS));
    launch_write(&session->launch, ADDRESS, nodes, size);
    set_registers(console, header);
    REQUIRE(session_start(session, &(Error){0}));
    fuzz_command(console, "describe");
    fuzz_command(console, "describe all bvh s[8:11] node %#x%08x", header->ray[1], header->ray[0]);
    fuzz_command(console, "step");
    if (session->machine->step)
        check_children(console, header, nodes, size);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    Header header;
    if (size <= sizeof header)
        return 0;
    memcpy(&header, bytes, sizeof header);
    fuzz_begin();
    Target target = {header.target & 1 ? ARCH_GFX1030 : ARCH_GFX1013,
                     header.target % 8 == 3 ? 64 : 32};
    Console *console =
        fuzz_console((Settings){.load = {target, .arch_given = true, .wave_given = true}});
    write_program(console, &header);
    walk(console, &header, bytes + sizeof header, size - sizeof header);
    if (fuzz_one_in(8, bytes, size))
        fuzz_compare_paths(&console->session.launch, 14);
    if (fuzz_one_in(32, bytes, size)) {
        fuzz_command(console, "why v%d", RESULTS);
        fuzz_command(console, "restart");
        fuzz_command(console, "invent");
        fuzz_command(console, "run");
    }
    if (fuzz_one_in(128, bytes, size)) {
        fuzz_begin();
        fuzz_command(console, "diverge");
    }
    fuzz_console_free(console);
    return 0;
}
