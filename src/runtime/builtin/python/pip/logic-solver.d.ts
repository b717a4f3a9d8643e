declare module 'logic-solver' {
  /** A variable's name, or a formula over such names. */
  type Term = string | { readonly type: string };

  const Logic: {
    or(terms: readonly Term[]): Term;
    and(terms: readonly Term[]): Term;
    implies(condition: Term, consequence: Term): Term;
    atMostOne(terms: readonly Term[]): Term;
    Solver: new () => {
      require(term: Term): void;
      /** Gives `null` if there is no solution in which the term holds. */
      solveAssuming(term: Term): object | null;
    };
  };
  export default Logic;
}
