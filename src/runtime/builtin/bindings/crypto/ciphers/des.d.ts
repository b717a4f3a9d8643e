declare module 'des.js' {
  interface CipherClass {
    create(options: {
      type: 'encrypt' | 'decrypt';
      key: Uint8Array;
      iv: Uint8Array;
      padding: boolean;
    }): { update(input: Uint8Array): number[] };
  }

  export const EDE: CipherClass;
  export const CBC: { instantiate(Base: CipherClass): CipherClass };
}
