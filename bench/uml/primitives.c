/* Prints spectax's own prices on this CPU, as an estimate's file records them. */
#include <stdio.h>

#include "agent/observe/hardware.h"
#include "agent/observe/request.h"

int main(void)
{
    struct buffer answer = {0};

    answer_open(&answer, NULL, "{");
    primitives_answer(&answer, NULL);
    answer_close(&answer, "}");
    puts(buffer_text(&answer));
    buffer_clear(&answer);
}
