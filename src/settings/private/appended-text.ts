import { decodeText } from '../../fs/text';

/**
 * The lines that a file's author meant it to have. PowerShell's `>>` appends UTF-16 to a file of any
 * encoding, which no decoder reads whole. Its lines come twice here, read in both ways.
 */
export function textAsMeant(bytes: Uint8Array): string {
  const firstZero = bytes.indexOf(0);
  const whole = decodeText(bytes);
  if (whole || firstZero < 0) return whole?.text ?? '';
  const start = Math.max(firstZero - 1, 0);
  const [before, after] = [bytes.subarray(0, start), bytes.subarray(start)];
  const readings = [
    new TextDecoder().decode(before),
    new TextDecoder('utf-16le').decode(after),
    // Another program may have appended UTF-8 again.
    new TextDecoder().decode(after),
  ];
  return readings.join('\n').replace(/[\0\ufeff\ufffd]/g, '');
}
