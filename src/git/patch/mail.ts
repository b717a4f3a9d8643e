// A commit's message as the head of an email, in the form that `git am` reads.
import { toBytes } from '../bytes';
import { formatDate } from '../dates';
import type { Commit } from '../store/objects';
import { bodyOf, subjectOf } from '../wording';

/** The date is always this one, by which programs know the format. */
const MAGIC_DATE = 'Mon Sep 17 00:00:00 2001';
const WIDTH = { plain: 78, encoded: 76 };
const [OPENING, CLOSING] = ['=?UTF-8?q?', '?='];
const NEEDS_ENCODING = /[^\0-\x7f]|=\?/;
/** What an encoded word may hold as it is. */
const PLAIN = { subject: /^[!-<>@-^`-~]$/, name: /^[a-zA-Z\d!*+/-]$/ };
const MIME = `MIME-Version: 1.0
Content-Type: text/plain; charset=UTF-8
Content-Transfer-Encoding: 8bit
`;

/** `tag` is as in `[PATCH 1/2] `. */
export function mailHead({ oid, author, message }: Commit, tag: string): string {
  const [subject, { name, email }] = [subjectOf(message), author];
  const quoted = /[()<>[\]:;@,."\\]/.test(name) ? `"${name.replace(/["\\]/g, '\\$&')}"` : name;
  const isEncoded = NEEDS_ENCODING.test(name);
  const from = isEncoded ? encoded('From: ', name, PLAIN.name) : folded('From: ', quoted);
  const fits = `${lastLine(from)} <${email}>`.length <= WIDTH[isEncoded ? 'encoded' : 'plain'];
  const lines = [
    `From ${oid} ${MAGIC_DATE}`,
    `${from}${fits ? '' : '\n'} <${email}>`,
    `Date: ${formatDate(author, 'rfc')}`,
    NEEDS_ENCODING.test(subject)
      ? encoded(`Subject: ${tag}`, subject, PLAIN.subject)
      : folded(`Subject: ${tag}`, subject),
  ];
  return `${lines.join('\n')}\n${/[^\0-\x7f]/.test(message) ? MIME : ''}\n${bodyOf(message)}`;
}

const lastLine = (text: string): string => text.slice(text.lastIndexOf('\n') + 1);

/** A header that goes on in lines that start with a space. */
function folded(start: string, text: string): string {
  return text.split(' ').reduce((header, word, index) => {
    const gap = index === 0 ? '' : ' ';
    const fits = (lastLine(header) + gap + word).length <= WIDTH.plain;
    return header + (fits ? gap : '\n ') + word;
  }, start);
}

/** As RFC 2047 has it. A line never ends within a character. */
function encoded(start: string, text: string, plain: RegExp): string {
  let header = start + OPENING;
  for (const character of text) {
    const codes = Array.from(
      toBytes(character),
      (byte) => `=${byte.toString(16).padStart(2, '0')}`,
    );
    const written = plain.test(character) ? character : codes.join('').toUpperCase();
    const fits = (lastLine(header) + written + CLOSING).length <= WIDTH.encoded;
    header += fits ? written : `${CLOSING}\n ${OPENING}${written}`;
  }
  return header + CLOSING;
}
