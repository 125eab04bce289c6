/* Turns SIGINT and SIGTERM into a request that a training loop can answer with a checkpoint. At all
 * other times they end the process at once, as nothing could be saved. */
#ifndef AC_BASE_INTERRUPT_H
#define AC_BASE_INTERRUPT_H

/* Starts catching the signals. One that comes over two seconds after the first ends the process as
 * usual. An earlier repeat does not, since timeout(1) sends its signal twice. */
void ac_interrupt_catch(void);

/* Gives the signals back their earlier handling, unless one was caught. */
void ac_interrupt_release(void);

/* The signal that was caught, or 0. */
int ac_interrupt_signal(void);

/* The same as a flag for ac_watch_cancel_flag(). */
const int *ac_interrupt_flag(void);

/* For a program's end: if SIGINT was caught, dies by it, so that a shell stops its loop too. */
void ac_interrupt_pass_on(void);

#endif
