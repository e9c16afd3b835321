/* A fork server, linked into C, C++ and Rust programs. It runs from .preinit_array, before any of
 * the program's own code, and does nothing unless the supervisor asks for it.
 *
 * process/supervisor/warm.rs describes the protocol. Of the C library it calls only syscall(),
 * since a solution may well define its own `read`, `close` or `send`. */
#define _GNU_SOURCE
#include <link.h>
#include <linux/sched.h>
#include <signal.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SUPERVISOR = 3, STREAMS = 3, SESSION_SOCKET = 4, FILE_SIZE_LIMIT = 1, LONGEST_ARGUMENTS = 4096 };

enum { ANY_CORE = -1, CORE_WORDS = 16, WORD_BITS = 64 };

/* The two kinds of advice need Linux 5.14, and are not in older headers. */
enum { POPULATE_READ = 22, POPULATE_WRITE = 23, PAGE = 4096, LARGEST_MAPPED_SEGMENT = 2 << 20 };

/* The linker's name for the start of the program's file. */
extern const ElfW(Ehdr) __ehdr_start __attribute__((weak));

/* The constructor and destructor of std::ios_base::Init, in a program that has them. */
extern void open_iostreams(void *) __asm__("_ZNSt8ios_base4InitC1Ev") __attribute__((weak));
extern void close_iostreams(void *) __asm__("_ZNSt8ios_base4InitD1Ev") __attribute__((weak));

/* In in_place.c. */
__attribute__((visibility("hidden"))) void judge_run_in_place(int, int, char **, char **);
__attribute__((visibility("hidden"))) void judge_set_arguments(char *, long, char **);

struct cores {
    uint64_t words[CORE_WORDS];
};

struct request {
    struct {
        uint64_t file_size_limit;
        int64_t core;
    } head;
    int is_in_place;
    long arguments_length;
    char arguments[LONGEST_ARGUMENTS];
};

/* Whether the supervisor wants a server. It then puts a marker first in the environment. */
static int is_asked(char **env) {
    const char *marker = "JUDGE_WARM=1", *first = env[0];
    while (first && *marker && *marker == *first) {
        marker++;
        first++;
    }
    return !*marker;
}

/* The streams of a run arrive as the lowest free descriptors, which are 0, 1 and 2. The socket of
 * a session in place follows them. */
static int receive(struct request *request) {
    union {
        struct cmsghdr header;
        char bytes[CMSG_SPACE(sizeof(int[STREAMS + 1]))];
    } control;
    struct iovec parts[] = {{&request->head, sizeof request->head},
                            {request->arguments, sizeof request->arguments}};
    struct msghdr message = {.msg_iov = parts, .msg_iovlen = 2, .msg_control = &control,
                             .msg_controllen = sizeof control};
    long length = syscall(SYS_recvmsg, SUPERVISOR, &message, 0);
    if (length <= 0 || message.msg_controllen == 0)
        return 0;
    request->is_in_place = control.header.cmsg_len > CMSG_LEN(sizeof(int[STREAMS]));
    request->arguments_length = length - (long)sizeof request->head;
    return 1;
}

static void close_streams(void) {
    for (int number = 0; number < STREAMS; number++)
        syscall(SYS_close, number);
}

static void move_to(int64_t core, const struct cores *all) {
    struct cores chosen;
    for (int word = 0; word < CORE_WORDS; word++) {
        uint64_t alone = word == core / WORD_BITS ? UINT64_C(1) << (core & (WORD_BITS - 1)) : 0;
        chosen.words[word] = core == ANY_CORE ? all->words[word] : alone;
    }
    syscall(SYS_sched_setaffinity, 0, sizeof chosen, &chosen);
}

static void become_run(const struct request *request) {
    int pid = (int)syscall(SYS_getpid);
    uint64_t limit[2] = {request->head.file_size_limit, request->head.file_size_limit};
    syscall(SYS_write, SUPERVISOR, &pid, sizeof pid);
    syscall(SYS_close, SUPERVISOR);
    syscall(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL);
    syscall(SYS_prlimit64, 0, FILE_SIZE_LIMIT, limit, NULL);
}

/* Sets up C++'s locale and streams once, in the server, since that takes a fifth of a short run.
 * The first std::ios_base::Init object does it, and the streams outlast that object. */
static void prepare_iostreams(void) {
    char object;
    if (open_iostreams && close_iostreams) {
        open_iostreams(&object);
        close_iostreams(&object);
    }
}

/* A copy inherits the page table only of a mapping that has been written to, and must fault in the
 * others again. Those faults are an eighth of a short run. */
static void map_code_for_copies(void) {
    const ElfW(Ehdr) *header = &__ehdr_start;
    if (!header || header->e_type != ET_EXEC)
        return;
    const ElfW(Phdr) *segment = (const void *)((const char *)header + header->e_phoff);
    for (int left = header->e_phnum; left > 0; left--, segment++) {
        uintptr_t start = segment->p_vaddr, size = segment->p_memsz;
        long rights = PROT_READ | (segment->p_flags & PF_X ? PROT_EXEC : 0);
        if (segment->p_type != PT_LOAD || segment->p_flags & PF_W || size > LARGEST_MAPPED_SEGMENT ||
            syscall(SYS_mprotect, start, size, rights | PROT_WRITE) != 0)
            continue;
        syscall(SYS_madvise, start, PAGE, POPULATE_WRITE);
        syscall(SYS_mprotect, start, size, rights);
        /* Most read-only data is tables that a run never looks at. */
        if (rights & PROT_EXEC)
            syscall(SYS_madvise, start, size, POPULATE_READ);
    }
}

static void serve(int argc, char **argv, char **env) {
    if (!is_asked(env))
        return;
    /* Like fork(), keep the C library's copy of the thread's id current. */
    int *thread_id = NULL;
    syscall(SYS_prctl, PR_GET_TID_ADDRESS, &thread_id);
    long flags = CLONE_PARENT | SIGCHLD | (thread_id ? CLONE_CHILD_SETTID | CLONE_CHILD_CLEARTID : 0);
    /* A copy that runs its own binary again has the marker, but no socket. */
    if (syscall(SYS_sendto, SUPERVISOR, "!", 1, 0, NULL, 0) != 1)
        return;
    prepare_iostreams();
    map_code_for_copies();
    static struct request request;
    static struct cores all;
    syscall(SYS_sched_getaffinity, 0, sizeof all, &all);
    int64_t core = ANY_CORE;
    close_streams();
    while (receive(&request)) {
        if (request.head.core != core)
            move_to(core = request.head.core, &all);
#ifdef __x86_64__
        long copy = syscall(SYS_clone, flags, NULL, NULL, thread_id, NULL);
#else
        long copy = syscall(SYS_clone, flags, NULL, NULL, NULL, thread_id);
#endif
        if (copy == 0) {
            become_run(&request);
            judge_set_arguments(request.arguments, request.arguments_length, argv + argc);
            if (request.is_in_place)
                judge_run_in_place(SESSION_SOCKET, argc, argv, env);
            if (core != ANY_CORE)
                move_to(ANY_CORE, &all);
            return;
        }
        if (copy < 0)
            break;
        close_streams();
        if (request.is_in_place)
            syscall(SYS_close, SESSION_SOCKET);
    }
    syscall(SYS_exit_group, 0);
}

__attribute__((section(".preinit_array"), used)) static void (*const hook)(int, char **, char **) = serve;
