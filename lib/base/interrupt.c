#include "base/interrupt.h"

#include "base/progress.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

#define GRACE_SECONDS 2.0

static atomic_int caught;
static _Atomic double caught_at;
static bool catching;
static struct sigaction earlier_int, earlier_term;

static void die_by(int number) {
    signal(number, SIG_DFL);
    raise(number);
}

static void remember(int number) {
    if (caught == 0) {
        caught_at = ac_now();
        caught = number;
    } else if (ac_now() - caught_at > GRACE_SECONDS) {
        die_by(number);
    }
}

void ac_interrupt_catch(void) {
    struct sigaction action = {.sa_handler = remember, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, &earlier_int);
    sigaction(SIGTERM, &action, &earlier_term);
    catching = true;
}

void ac_interrupt_release(void) {
    if (!catching || caught)
        return;
    sigaction(SIGINT, &earlier_int, NULL);
    sigaction(SIGTERM, &earlier_term, NULL);
    catching = false;
}

int ac_interrupt_signal(void) {
    return caught;
}

const int *ac_interrupt_flag(void) {
    return (const int *)&caught;
}

void ac_interrupt_pass_on(void) {
    if (caught == SIGINT)
        die_by(SIGINT);
}
