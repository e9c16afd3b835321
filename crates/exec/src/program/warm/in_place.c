/* Runs a static C, C++ or Rust program again and again in one process.
 * process/in_place.rs describes the protocol, and shim.c calls this in a forked copy.
 *
 * It saves the program's memory before the first constructor, and puts it back after each case. A
 * seccomp filter ends the process if a case does anything that this cannot undo. Whenever something
 * is amiss the process just ends, and `judge` runs that case in a fork. */
#define _GNU_SOURCE
#include <link.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { CASES = 63, FILTERS = 2, LONGEST_FILTER = 1024, LONGEST_REQUEST = 4096 };
enum { HAS_RESTORER = 0x04000000 };
enum { PAGE_BYTES = 4096, MAX_REGIONS = 8, MAX_PAGES = 1 << 15, PAGES_PER_SCAN = 4096 };
/* Initialised data is copied back whole, so a program with more of it gains nothing. */
enum { LARGEST_DATA = 1 << 20 };
/* How much of the stack is zeroed, and how much above that is left for the code in this file. */
enum { ZEROED_STACK = 16 << 20, OWN_STACK = 16 << 10 };
/* After this many cases the pages that were zero are given back, so that the pages of one large
 * case are not zeroed for ever after. */
enum { CASES_PER_RELEASE = 256 };
/* close_range has this number on every architecture, and is not in older headers. */
enum { CLOSE_RANGE = 436 };

typedef void initializer(int, char **, char **);
extern const ElfW(Ehdr) __ehdr_start __attribute__((weak));
extern initializer *__init_array_start[], *__init_array_end[];
extern int main(int, char **, char **);

/* Memory that a program can write. The first `saved_bytes` are restored from `saved`, and the rest
 * is zeroed. Up to `file_end`, it is mapped from the program's file. */
struct region {
    char *start, *file_end, *end, *saved;
    long saved_bytes;
};

/* A page that is in memory, and its saved contents, or NULL if those are all zero. */
struct page {
    char *address;
    const char *saved;
};

/* It has a mapping of its own, so that restoring the program's memory leaves it alone. */
struct state {
    void *exit_point[5];
    int status;
    struct region regions[MAX_REGIONS], *heap;
    int region_count;
    long cases, faults, page_count;
    char request[LONGEST_REQUEST];
    struct page pages[MAX_PAGES];
};

/* The second word is the complement of the first. A stray write of the program's must not make an
 * ordinary run look as if it were in place. */
static uintptr_t state_address[2];

__attribute__((noreturn)) static void give_up(int status) {
    for (;;)
        syscall(SYS_exit_group, status);
}

static void insist(int holds) {
    if (!holds)
        give_up(1);
}

/* The linker sends every call of _exit here, so exit() has flushed the streams already. */
void __wrap__exit(int status) {
    if (state_address[0] != ~state_address[1])
        give_up(status);
    struct state *state = (void *)state_address[0];
    state->status = status;
    __builtin_longjmp(state->exit_point, 1);
}

static char *page_below(uintptr_t address) { return (char *)(address & -(uintptr_t)PAGE_BYTES); }

static char *page_above(uintptr_t address) { return page_below(address + PAGE_BYTES - 1); }

static char *heap_end(void) { return page_above((uintptr_t)syscall(SYS_brk, 0L)); }

static void *map_zeros(long bytes) {
    long flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    long address = syscall(SYS_mmap, 0L, bytes, (long)(PROT_READ | PROT_WRITE), flags, -1L, 0L);
    insist(address != -1);
    return (void *)address;
}

static int is_zero(const char *page) {
    static const char zeros[PAGE_BYTES];
    return __builtin_memcmp(page, zeros, PAGE_BYTES) == 0;
}

static void add_page(struct state *state, const struct region *region, char *address) {
    long offset = address - region->start;
    const char *saved = offset < region->saved_bytes ? region->saved + offset : NULL;
    if (saved && address >= region->file_end && is_zero(saved))
        saved = NULL;
    insist(state->page_count < MAX_PAGES);
    state->pages[state->page_count++] = (struct page){address, saved};
}

/* Adds the pages of a region that are in memory. Only those can have been written. */
static void add_resident_pages(struct state *state, const struct region *region) {
    unsigned char is_resident[PAGES_PER_SCAN];
    for (char *at = region->start; at < region->end; at += PAGES_PER_SCAN * PAGE_BYTES) {
        long count = (region->end - at) / PAGE_BYTES;
        if (count > PAGES_PER_SCAN)
            count = PAGES_PER_SCAN;
        insist(syscall(SYS_mincore, at, count * PAGE_BYTES, is_resident) == 0);
        const unsigned char *next = is_resident, *end = is_resident + count;
        for (; (next = __builtin_memchr(next, 1, (size_t)(end - next))); next++)
            add_page(state, region, at + (next - is_resident) * PAGE_BYTES);
    }
}

static struct region *add_region(struct state *state, char *start, char *file_end, char *end) {
    insist(state->region_count < MAX_REGIONS && file_end - start <= LARGEST_DATA);
    struct region *region = &state->regions[state->region_count++];
    *region = (struct region){start, file_end, end, NULL, 0};
    return region;
}

static void save(struct state *state, struct region *region) {
    char *saved = map_zeros(region->end - region->start);
    __builtin_memcpy(saved, region->start, (size_t)(region->file_end - region->start));
    state->page_count = 0;
    add_resident_pages(state, region);
    for (long at = 0; at < state->page_count; at++) {
        char *address = state->pages[at].address;
        __builtin_memcpy(saved + (address - region->start), address, PAGE_BYTES);
    }
    region->saved = saved;
    region->saved_bytes = region->end - region->start;
}

/* Saves the writable segments, less what the C library has made read-only. Returns their end. */
static char *save_segments(struct state *state) {
    const ElfW(Ehdr) *header = &__ehdr_start;
    insist(header && header->e_type == ET_EXEC);
    const ElfW(Phdr) *segments = (const void *)((const char *)header + header->e_phoff);
    char *read_only_end = NULL, *last_end = NULL;
    for (int at = 0; at < header->e_phnum; at++) {
        insist(segments[at].p_type != PT_INTERP);
        if (segments[at].p_type == PT_GNU_RELRO)
            read_only_end = page_below(segments[at].p_vaddr + segments[at].p_memsz);
    }
    for (const ElfW(Phdr) *it = segments; it < segments + header->e_phnum; it++) {
        char *start = page_below(it->p_vaddr), *end = page_above(it->p_vaddr + it->p_memsz);
        char *file_end = page_above(it->p_vaddr + it->p_filesz);
        if (start < read_only_end)
            start = read_only_end;
        if (it->p_type != PT_LOAD || !(it->p_flags & PF_W) || start >= end)
            continue;
        save(state, add_region(state, start, file_end < start ? start : file_end, end));
        last_end = end;
    }
    return last_end;
}

/* The heap of a static program starts with its thread-local variables. No call tells where that
 * is, so this walks down to the first page that is not mapped. */
static void save_heap(struct state *state, char *segments_end) {
    static __thread char thread_local;
    char *end = heap_end(), *start = end;
    unsigned char ignored;
    while (start > segments_end && syscall(SYS_mincore, start - PAGE_BYTES, 1L, &ignored) == 0)
        start -= PAGE_BYTES;
    insist(start <= &thread_local && &thread_local < end);
    state->heap = add_region(state, start, start, end);
    save(state, state->heap);
}

/* Programs do read local arrays that they never set, and find zeros there in a new process. */
static void add_stack(struct state *state) {
    struct rlimit limit;
    insist(syscall(SYS_prlimit64, 0L, (long)RLIMIT_STACK, NULL, &limit) == 0);
    uintptr_t bytes = limit.rlim_cur / 2 < ZEROED_STACK ? limit.rlim_cur / 2 : ZEROED_STACK;
    char *end = page_below((uintptr_t)&limit - OWN_STACK / 2);
    char *start = page_below((uintptr_t)end - bytes);
    /* A write makes the stack grow that far, which mincore needs. */
    *(volatile char *)start = 0;
    add_region(state, start, start, end);
}

static void restore(struct state *state, const struct rusage *usage) {
    /* A page enters memory only by a fault, so without one the last list of pages still holds. */
    long faults = usage->ru_minflt + usage->ru_majflt;
    char *end = heap_end();
    if (faults != state->faults || end != state->heap->end) {
        state->faults = faults;
        state->heap->end = end;
        state->page_count = 0;
        for (int at = 0; at < state->region_count; at++)
            add_resident_pages(state, &state->regions[at]);
    }
    int releases = ++state->cases % CASES_PER_RELEASE == 0;
    for (const struct page *page = state->pages; page < state->pages + state->page_count; page++) {
        /* Not a constant, so that the C library's vector code does the copying. */
        volatile size_t bytes = PAGE_BYTES;
        if (page->saved)
            __builtin_memcpy(page->address, page->saved, bytes);
        else if (releases)
            syscall(SYS_madvise, page->address, bytes, (long)MADV_DONTNEED);
        else
            __builtin_memset(page->address, 0, bytes);
    }
    if (releases)
        state->faults = -1;
    syscall(CLOSE_RANGE, 3L, CASES - 1L, 0L);
}

/* A case may have changed the rounding mode. */
static void reset_floating_point(void) {
#if defined(__x86_64__)
    __asm__ volatile("fninit");
    __builtin_ia32_ldmxcsr(0x1f80);
#elif defined(__aarch64__)
    __asm__ volatile("msr fpcr, xzr\n msr fpsr, xzr");
#endif
}

static void install_filters(void) {
    /* The kernel's own form of struct sigaction. The handler never returns. */
    struct {
        void (*handler)(int);
        unsigned long flags;
        void (*restorer)(int);
        uint64_t mask;
    } action = {give_up, HAS_RESTORER, give_up, 0};
    syscall(SYS_rt_sigaction, (long)SIGSYS, &action, NULL, sizeof action.mask);
    struct sock_filter *steps = map_zeros(LONGEST_FILTER * sizeof *steps);
    for (int left = FILTERS; left > 0; left--) {
        long bytes = syscall(SYS_read, (long)CASES, steps, LONGEST_FILTER * sizeof *steps);
        struct sock_fprog filter = {(unsigned short)(bytes / (long)sizeof *steps), steps};
        insist(syscall(SYS_prctl, (long)PR_SET_SECCOMP, (long)SECCOMP_MODE_FILTER, &filter) == 0);
    }
}

/* Does what the C library would do next, on the part of the stack that is zeroed. */
__attribute__((noinline, noreturn)) static void run_case(int argc, char **argv, char **env) {
    char gap[OWN_STACK];
    __asm__ volatile("" : : "r"(gap) : "memory");
    reset_floating_point();
    for (initializer **next = __init_array_start; next < __init_array_end; next++)
        (*next)(argc, argv, env);
    exit(main(argc, argv, env));
}

static int64_t microseconds(struct timeval time) { return time.tv_sec * 1000000 + time.tv_usec; }

static void finish_case(struct state *state) {
    struct rusage usage;
    syscall(SYS_getrusage, (long)RUSAGE_SELF, &usage);
    restore(state, &usage);
    int64_t cpu = microseconds(usage.ru_utime) + microseconds(usage.ru_stime);
    int64_t reply[] = {state->status & 0xff, cpu, usage.ru_maxrss};
    syscall(SYS_write, (long)CASES, reply, sizeof reply);
}

/* Fills the slots of argv that lie before `slot` with the arguments in `text`, each ended by NUL. */
__attribute__((visibility("hidden"))) void judge_set_arguments(char *text, long length, char **slot) {
    for (long at = length - 1; at >= 0; at--)
        if (at == 0 || text[at - 1] == '\0')
            *--slot = text + at;
}

/* Never returns. `socket` is the descriptor on which the cases come. */
__attribute__((visibility("hidden"))) void judge_run_in_place(int socket, int argc, char **argv,
                                                              char **env) {
    insist(getauxval(AT_PAGESZ) == PAGE_BYTES);
    insist(syscall(SYS_dup3, (long)socket, (long)CASES, 0L) == CASES);
    syscall(SYS_close, (long)socket);
    /* One write to a huge page would make 512 small ones to restore. */
    syscall(SYS_prctl, (long)PR_SET_THP_DISABLE, 1L, 0L, 0L, 0L);
    struct state *volatile state = map_zeros(sizeof *state);
    state->faults = -1;
    state_address[0] = (uintptr_t)state;
    state_address[1] = ~state_address[0];
    add_stack(state);
    install_filters();
    save_heap(state, save_segments(state));
    if (__builtin_setjmp(state->exit_point))
        finish_case(state);
    else
        syscall(SYS_write, (long)CASES, "!", 1L);
    long length = syscall(SYS_read, (long)CASES, state->request, sizeof state->request);
    insist(length > 0);
    judge_set_arguments(state->request + 1, length - 1, argv + argc);
    run_case(argc, argv, env);
}
