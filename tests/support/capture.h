/* Catches what the process writes to a descriptor, such as Weft's log or a kernel's printf. One at a time. */
#pragma once

void start_capture(int descriptor);

/* What has been written since the last call, as a string for the caller to free. */
char *read_capture(void);

/* Also a cmocka tear-down, so that a failed test's message is seen. */
int stop_capture(void **state);
