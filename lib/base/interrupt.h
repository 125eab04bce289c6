/* Turns SIGINT and SIGTERM into a request that a training loop can answer with a checkpoint. */
#ifndef AC_BASE_INTERRUPT_H
#define AC_BASE_INTERRUPT_H

/* Starts catching the signals. The same signal a second time ends the process as usual. */
void ac_interrupt_catch(void);

/* Gives the signals back their earlier handling. */
void ac_interrupt_release(void);

/* The signal that was caught, or 0. */
int ac_interrupt_signal(void);

#endif
