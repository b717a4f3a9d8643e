// A previewed page keeps to these, and the app holds it to them.

/** Of a console message, or a line of the tree: room for a stack trace. */
export const MAX_TEXT_LENGTH = 4000;

/** More than a tool's result holds. */
export const MAX_TREE_LINES = 2000;

/** Of the keys and values in one storage area, as in browsers. */
export const MAX_STORED_LENGTH = 5 * 1024 * 1024;
