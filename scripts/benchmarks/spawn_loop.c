/* The floor for any cold harness: two workers that start a program on each input and wait for it,
 * with no limits, no isolation and no checking.   spawn_loop PROGRAM INPUT... */
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WORKERS = 2 };

static int succeeds(pid_t child) {
    int status;
    return waitpid(child, &status, 0) > 0 && status == 0;
}

static int work(int worker, int argc, char **argv) {
    char *args[] = {argv[1], NULL}, *env[] = {NULL};
    for (int at = 2 + worker; at < argc; at += WORKERS) {
        posix_spawn_file_actions_t streams;
        pid_t child;
        posix_spawn_file_actions_init(&streams);
        posix_spawn_file_actions_addopen(&streams, 0, argv[at], O_RDONLY, 0);
        posix_spawn_file_actions_addopen(&streams, 1, "/dev/null", O_WRONLY, 0);
        if (posix_spawn(&child, args[0], &streams, NULL, args, env) || !succeeds(child))
            return 1;
        posix_spawn_file_actions_destroy(&streams);
    }
    return 0;
}

int main(int argc, char **argv) {
    int failures = 0;
    for (int worker = 0; worker < WORKERS; worker++)
        if (fork() == 0)
            exit(work(worker, argc, argv));
    for (int worker = 0; worker < WORKERS; worker++)
        failures += !succeeds(-1);
    return failures;
}
