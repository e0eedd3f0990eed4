#include "cli/measure/setup.h"

#include "cli/host/exposure.h"
#include "cli/host/host.h"
#include "cli/util/escape.h"

#include <smartcopy.h>

void setup_print(void)
{
    put_terminal(stdout, host_get()->title);
    printf("\nsmartcopy's %s kernel against %s\n", smartcopy_kernel_name(), libc_name());
}

void setup_json(struct json *json)
{
    const struct exposure exposure = exposure_of_libc(&host_get()->cpu);
    host_json(json);
    exposure_json(json, &exposure);
    json_string(json, "kernel", smartcopy_kernel_name());
}
