/* The callbacks of -fsanitize-coverage, linked into instrumented C, C++ and Rust programs. They
 * count edges and keep the closest operands of each comparison. trace.rs describes what is written.
 *
 * It calls only syscall(): a solution may well define its own `write`. */
#define _GNU_SOURCE
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { EDGE, EQUAL, BELOW, ABOVE };
/* Small tables, since each page that a forked run touches costs a fault. */
enum { SLOT_BITS = 13, SLOTS = 1 << SLOT_BITS, SWITCH_CASES = 16, PAGE = 4096, POPULATE_WRITE = 23 };
/* About a third of a second. Stopping by a count, and not by the clock, keeps a search repeatable. */
static const uint64_t MOST_STEPS = 60000000;

struct record {
    uint64_t tag;
    int64_t a, b;
};

/* Record 0 is unused, so that an empty slot is 0. */
static struct record records[2 * SLOTS + 2];
static _Alignas(PAGE) struct {
    uint16_t edges[SLOTS], comparisons[SLOTS];
} slots;
static uint64_t used, steps, previous;

static void write_trace(uint64_t is_whole) {
    uint64_t count = used;
    records[count + 1] = (struct record){0x65636172742f6a00 + is_whole, (int64_t)count, (int64_t)steps};
    syscall(SYS_write, 2, records + 1, (count + 1) * sizeof *records);
}

/* One call, in place of two faults for each page. */
__attribute__((constructor(101))) static void start(void) {
    syscall(SYS_madvise, &slots, sizeof slots, POPULATE_WRITE);
}

/* The lowest priority runs last, after the program's own destructors. */
__attribute__((destructor(101))) static void finish(void) { write_trace(1); }

/* Relative, since a dynamic program is loaded at another address each time. */
static inline uint64_t site_of(const void *address, uint64_t part) {
    uint64_t offset = (uintptr_t)address - (uintptr_t)write_trace;
    return (offset * SWITCH_CASES + part) * 0x9e3779b97f4a7c15 >> 34;
}

static inline struct record *record_in(uint16_t *slot, struct record first) {
    /* Threads may race here, so the count is checked and not trusted. */
    uint64_t next = used + 1;
    if (!*slot && next <= 2 * SLOTS) {
        records[next] = first;
        *slot = (uint16_t)(used = next);
    }
    return records + *slot;
}

void __sanitizer_cov_trace_pc(void) {
    uint64_t site = site_of(__builtin_return_address(0), 0), edge = site ^ previous;
    previous = site >> 1;
    record_in(slots.edges + edge % SLOTS, (struct record){edge * 4 + EDGE, 0, 0})->a++;
    if (++steps > MOST_STEPS) {
        write_trace(0);
        syscall(SYS_exit_group, 0);
    }
}

static inline uint64_t distance(int64_t a, int64_t b) {
    return a < b ? (uint64_t)b - (uint64_t)a : (uint64_t)a - (uint64_t)b;
}

static inline void compare(uint64_t site, int64_t a, int64_t b) {
    uint64_t tag = site * 4 + (a == b ? EQUAL : a < b ? BELOW : ABOVE);
    struct record now = {tag, a, b}, *best = record_in(slots.comparisons + tag % SLOTS, now);
    if (best->tag == tag && distance(a, b) < distance(best->a, best->b))
        *best = now;
}

#define CALLBACK(name, type)                                                                       \
    void __sanitizer_cov_trace_##name(type a, type b) {                                            \
        compare(site_of(__builtin_return_address(0), 0), a, b);                                    \
    }
CALLBACK(cmp1, int8_t)
CALLBACK(cmp2, int16_t)
CALLBACK(cmp4, int32_t)
CALLBACK(cmp8, int64_t)
CALLBACK(const_cmp1, int8_t)
CALLBACK(const_cmp2, int16_t)
CALLBACK(const_cmp4, int32_t)
CALLBACK(const_cmp8, int64_t)

/* Reals are compared in millionths of their difference, since no input holds them exactly. */
static inline void compare_reals(uint64_t site, double difference) {
    if (difference > -1e12 && difference < 1e12)
        compare(site, (int64_t)(difference * 1e6), 0);
}

void __sanitizer_cov_trace_cmpf(float a, float b) {
    compare_reals(site_of(__builtin_return_address(0), 0), (double)a - b);
}

void __sanitizer_cov_trace_cmpd(double a, double b) {
    compare_reals(site_of(__builtin_return_address(0), 0), a - b);
}

/* `cases` holds their number, their width, and then the cases. */
void __sanitizer_cov_trace_switch(int64_t value, const int64_t *cases) {
    for (int64_t at = 0; at < cases[0] && at < SWITCH_CASES; at++)
        compare(site_of(__builtin_return_address(0), (uint64_t)at), value, cases[2 + at]);
}

/* Rust seeds its hash maps from this, and counts must not vary from run to run. */
ssize_t __wrap_getrandom(unsigned char *bytes, size_t length, unsigned flags) {
    static uint64_t state = 1;
    (void)flags;
    for (size_t at = 0; at < length; at++)
        bytes[at] = (unsigned char)((state *= 0xd1342543de82ef95) >> 56);
    return (ssize_t)length;
}
