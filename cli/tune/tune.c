/* smartcopy tune: fit the plan to this machine. */
#include "cli/command.h"
#include "cli/host/host.h"
#include "cli/race/timing.h"
#include "cli/tune/results.h"
#include "cli/util/message.h"
#include "cli/util/options.h"

#include <stdlib.h>

static const char HELP[] =
    "usage: smartcopy tune [--json]\n"
    "\n"
    "Measures the kernels, the slow window of rep movsb, and the best way to copy each\n"
    "size, both warm and cold. Takes under 30 seconds and about 512 MiB.\n"
    "\n"
    "Prints one SMARTCOPY_TUNABLES= line, with each change that held up when it was\n"
    "measured afresh. The line names this CPU, and the library ignores it on any other.\n"
    "All else is a # comment, so the output can be saved as an environment file.\n"
    "\n"
    "  --json      print the line and the measurements as JSON\n"
    "  -h, --help  print this text\n";

static int run_tune(int argc, char **argv)
{
    static const struct option options[] = {{"json", no_argument, NULL, 'j'}, OPTIONS_END};
    bool json = false;
    while (option_next(argc, argv, options, HELP) != -1)
        json = true;
    option_refuse_operands(argc, argv);
    if (smartcopy_plan_active()->kernel == KERNEL_LIBC)
        fatal("there is nothing to tune: off x86-64, libc does the copying");

    struct tuning tuning;
    pin_to_core();
    tuning_run(&tuning, &host_get()->cpu);
    tuning_print(&tuning, json);
    free(tuning.proposed);
    free(tuning.line);
    return 0;
}

const struct command tune_command = {"tune", "find the best SMARTCOPY_TUNABLES for this machine",
                                     run_tune};
