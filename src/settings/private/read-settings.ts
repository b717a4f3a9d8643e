// Reads the names and the secrets of a file of settings. Its parsers are loaded on first use.
import { parse as parseDotenv } from 'dotenv';
import { parse as parseIni } from 'ini';
import { visit as visitJson } from 'jsonc-parser';
import { isScalar, parseAllDocuments, visit as visitYaml } from 'yaml';
import type { Bytes } from '../../base/hash';
import { textAsMeant } from './appended-text';
import { MIN_SECRET_LENGTH } from './mask';
import { likelySecrets, randomWords, secretPartsOf, type Secret } from './secret-values';

export interface Reading {
  readonly names: readonly string[];
  readonly secrets: readonly Secret[];
}

type Setting = readonly [name: string, value: string];

const READERS: readonly (readonly [fileName: RegExp, read: (text: string) => Setting[]])[] = [
  [/\.jsonc?$|^\.dockercfg$/i, jsonSettings],
  [/\.ya?ml$|kubeconfig/i, yamlSettings],
  [/\.(ini|cnf|toml)$|^\.(npmrc|pypirc|s3cfg)$|^(credentials|config)$/i, iniSettings],
  [/^[._]netrc$/i, netrcSettings],
  [/^\.(pgpass|htpasswd)$/i, lastFields],
  [/\.(pem|key|p8|asc|ppk|token|secret)$|^id_|^\.git-credentials$/i, keySettings],
];

export function readSettings(fileName: string, bytes: Bytes): Reading {
  const text = textAsMeant(bytes);
  const read = READERS.find(([shape]) => shape.test(fileName))?.[1] ?? dotenvSettings;
  const settings = read(text);

  const secrets = new Map<string, Secret>();
  const plain = new Set<string>();
  for (const [name, value] of settings) {
    const parts = secretPartsOf(name, value);
    if (parts.length === 0) plain.add(value);
    for (const part of parts) {
      // So short a value can be told from ordinary text only beside its name.
      const findable = part.length < MIN_SECRET_LENGTH ? `${name}=${part}` : part;
      secrets.set(findable, secrets.get(findable) ?? { name, value: findable });
    }
  }
  // `DB_PASSWORD=shop` beside `DB_NAME=shop` is the project's own name, which it says everywhere.
  for (const value of plain) if (/^[a-z_-]+$/.test(value)) secrets.delete(value);
  return {
    names: [...new Set(settings.map(([name]) => name))].filter(
      (name) => randomWords(name).length === 0,
    ),
    secrets: [...secrets.values(), ...likelySecrets(text)],
  };
}

/**
 * A parser keeps only the value that holds. One that is commented out or set again is a secret too,
 * and so is what follows a `#` or a `;` for the programs that take it as part of the value.
 */
function everyReading(text: string, parse: (text: string) => Setting[]): Setting[] {
  const lines = text.split(/[\r\n]+/).map((line) => line.replace(/^[\s#;]+/, ''));
  const uncut = lines.flatMap((line) =>
    parse(line.replace(/(?<=\S)#/g, '\0').replace(/(?<=\S);/g, '\x01')).map(
      ([name, value]): Setting => [name, value.replaceAll('\0', '#').replaceAll('\x01', ';')],
    ),
  );
  // By itself, the last line of a key in base64 looks like a name with no value.
  return [...parse(text), ...uncut].filter(([, value]) => !/^=*$/.test(value));
}

function dotenvSettings(text: string): Setting[] {
  const settings = everyReading(text, (part) => Object.entries(parseDotenv(part)));
  // A shell takes out the backslashes that dotenv leaves in.
  const unescaped = settings.map(([name, value]): Setting => [
    name,
    value.replace(/\\(["\\$])/g, '$1'),
  ]);
  return [...Object.entries(parseDotenv(text)), ...settings, ...unescaped];
}

function iniSettings(text: string): Setting[] {
  const within = (section: object): Setting[] =>
    Object.entries(section).flatMap(([name, value]: [string, unknown]) => {
      if (typeof value === 'string') return [[name, value] as const];
      return typeof value === 'object' && value ? within(value) : [];
    });
  return everyReading(text, (part) => within(parseIni(part)));
}

function jsonSettings(text: string): Setting[] {
  const settings: Setting[] = [];
  visitJson(text, {
    onLiteralValue(value: unknown, _offset, _length, _line, _column, pathOf) {
      const name = pathOf().findLast((step) => typeof step === 'string');
      settings.push([name ?? '', String(value)]);
    },
  });
  return settings;
}

function yamlSettings(text: string): Setting[] {
  const settings: Setting[] = [];
  for (const document of parseAllDocuments(text, { schema: 'failsafe', uniqueKeys: false })) {
    visitYaml(document, {
      Pair(_, { key, value }) {
        if (isScalar(value)) settings.push([String(key), String(value.value).trim()]);
      },
      Scalar(place, { value }) {
        // As in Compose's list of `NAME=value`.
        if (typeof place === 'number') settings.push(...dotenvSettings(String(value)));
      },
    });
  }
  return settings;
}

function netrcSettings(text: string): Setting[] {
  const words = text.split(/\s+/);
  return words.flatMap((word, index) =>
    words[index - 1] === 'password' ? [['password', word] as const] : [],
  );
}

function lastFields(text: string): Setting[] {
  const lines = text.split(/[\r\n]+/).filter((line) => /^[^#].*:/.test(line));
  return lines.map((line) => ['password', line.slice(line.lastIndexOf(':') + 1)]);
}

/** A private key in PEM is found by its look, and a certificate is no secret. */
function keySettings(text: string): Setting[] {
  if (text.includes('-----BEGIN ')) return [];
  const words = text.trim().split(/\s+/);
  return words.map((word) => [words.length === 1 ? 'key' : 'value', word]);
}
