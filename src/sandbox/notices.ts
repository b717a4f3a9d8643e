// Lines that the built-in runtime prints on stderr, and that the verdict on a check depends on.

/** Starts a line that says what a run left out and why: a coverage threshold, a replaced tool. */
export const NOT_CHECKED = 'sandlark: not checked:';

/** Starts a line that reports a fault in the runtime itself. The process then exits non-zero. */
export const RUNTIME_FAULT = 'sandlark: runtime fault:';
