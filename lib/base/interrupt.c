#include "base/interrupt.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

static atomic_int caught;
static struct sigaction earlier_int, earlier_term;

static void remember(int number) {
    caught = number;
}

void ac_interrupt_catch(void) {
    struct sigaction action = {.sa_handler = remember, .sa_flags = SA_RESTART | SA_RESETHAND};
    sigaction(SIGINT, &action, &earlier_int);
    sigaction(SIGTERM, &action, &earlier_term);
}

void ac_interrupt_release(void) {
    sigaction(SIGINT, &earlier_int, NULL);
    sigaction(SIGTERM, &earlier_term, NULL);
}

int ac_interrupt_signal(void) {
    return caught;
}
