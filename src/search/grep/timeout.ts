/** Far longer than an honest search of the largest project takes. */
export const TIMEOUT_S = 20;

export const GIVEN_UP = `The search was given up after ${TIMEOUT_S} s. Simplify the pattern or narrow the path.`;
