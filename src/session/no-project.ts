/** Stands for the project's id in a conversation held with no project open. */
export const NO_PROJECT = 'none';
