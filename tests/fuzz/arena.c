/* Call sequences on an arena. The first two bytes say which backing calls are refused. */
#include "tests/arena/model.h"
#include "tests/fuzz/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size >= 2)
        model_run(data + 2, size - 2,
                  &(struct backing){.refuse_call = data[0], .stay_refusing = data[1] & 1}, false);
    return 0;
}
