/* `idle [HOW]` says that it is ready, and waits to be looked at. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static void *idle(void *unused)
{
    puts("ready");
    fflush(stdout);
    sleep(600);
    return unused;
}

int main(int argc, char **argv)
{
    const char *const how = argc > 1 ? argv[1] : "";
    pthread_t thread;
    siginfo_t info;
    if (!strcmp(how, "wipe"))
        for (char **item = environ; *item; item++)
            memset(*item, 0, strlen(*item));
    if (!strcmp(how, "name"))
        pthread_setname_np(pthread_self(), argv[2]);
    if (!strcmp(how, "sandbox"))
        prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L);
#ifdef DLOPEN
    if (!dlopen(DLOPEN, RTLD_NOW | RTLD_GLOBAL))
        return 1;
#endif
    if (!strcmp(how, "zombie") && (!fork() || waitid(P_ALL, 0, &info, WEXITED | WNOWAIT)))
        return 0;
    if (!strcmp(how, "thread") && !pthread_create(&thread, NULL, idle, NULL))
        pthread_exit(NULL);
    idle(NULL);
}
