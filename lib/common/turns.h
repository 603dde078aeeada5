/* Lets the sub-groups of a work-group, which share one thread, wait for each other.
 *
 * A region of the kernel loops over the group's work-items. When one spins, the same loop is started again on another
 * stack, where it passes over the work-items that were claimed already. The stacks then take turns. */
#pragma once

/* Calls `region`, once or more, and returns when every call has. */
void weft_turns_run(void (*region)(void *context), void *context);

/* A region calls this for each work-item in order, and runs the work-item only if it returns 1. */
int weft_turns_claim(void);

/* A region calls this in each iteration of a loop that may be waiting. */
void weft_turns_yield(void);

/* Frees the stacks after a region was left by a jump. */
void weft_turns_clean_up(void);
