/* Runs a command with SSBD forced on, as a container's seccomp filter or a hardened program does.
 */
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc > 1 &&
        prctl(PR_SET_SPECULATION_CTRL, PR_SPEC_STORE_BYPASS, PR_SPEC_FORCE_DISABLE, 0L, 0L) == 0)
        execvp(argv[1], argv + 1);
    perror("force_ssbd");
    return 1;
}
