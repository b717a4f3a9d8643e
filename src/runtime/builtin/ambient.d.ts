declare module '*?worker-script' {
  const code: string;
  export default code;
}

declare module '*.wasm' {
  const bytes: Uint8Array<ArrayBuffer>;
  export default bytes;
}

declare module 'virtual:python-assets' {
  const files: Readonly<Record<string, string>>;
  export default files;
}

declare module 'virtual:node/library' {
  const modules: Readonly<Record<string, string>>;
  export default modules;
}

declare module 'virtual:node/stripper' {
  const code: string;
  export default code;
}
