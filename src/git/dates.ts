import { fatal } from './errors';
import { counted } from './wording';

/** Seconds since the epoch, and the minutes that the place is behind UTC. */
export interface Moment {
  readonly timestamp: number;
  readonly timezoneOffset: number;
}

const DAY = 86_400;
const UNITS: Readonly<Record<string, number>> = {
  second: 1,
  minute: 60,
  hour: 3600,
  day: DAY,
  week: 7 * DAY,
  month: 30 * DAY,
  year: 365 * DAY,
};

/** A span is told in the first unit of which it has fewer than this many. */
const MOST = { second: 90, minute: 90, hour: 36, day: 14, week: 10, month: 12, year: Infinity };

export function now(): Moment {
  return momentOf(Date.now());
}

function momentOf(milliseconds: number): Moment {
  const timezoneOffset = new Date(milliseconds).getTimezoneOffset();
  return { timestamp: Math.floor(milliseconds / 1000), timezoneOffset };
}

/** Reads ISO and RFC dates, git's own `1700000000 +0100`, and the likes of `2 weeks ago`. */
export function parseDate(text: string): Moment {
  const spoken = text.replace(/^yesterday$/, '1 day').replace(/^(now|today)$/, '0 days');
  const [, count, unit = ''] = /^(\d+)[ .]([a-z]+?)s?(?:[ .]ago)?$/.exec(spoken) ?? [];
  const seconds = UNITS[unit];
  if (seconds) return momentOf(Date.now() - Number(count) * seconds * 1000);

  const epoch = /^@?(\d{9,})( |$)/.exec(text)?.[1];
  const milliseconds = epoch ? Number(epoch) * 1000 : /\d{4}/.test(text) ? Date.parse(text) : NaN;
  if (Number.isNaN(milliseconds)) throw fatal(`invalid date format: ${text}`);
  const [, sign, hours, minutes] = /([+-])(\d\d):?(\d\d)$/.exec(text.replace(/Z$/, '+0000')) ?? [];
  if (!sign) return momentOf(milliseconds);
  const ahead = (sign === '+' ? 1 : -1) * (Number(hours) * 60 + Number(minutes));
  return { ...momentOf(milliseconds), timezoneOffset: 0 - ahead };
}

export function zoneOf({ timezoneOffset }: Moment): string {
  const minutes = Math.abs(timezoneOffset);
  const digits = String(Math.floor(minutes / 60) * 100 + (minutes % 60)).padStart(4, '0');
  return (timezoneOffset > 0 ? '-' : '+') + digits;
}

export function formatDate(moment: Moment, style = 'default'): string {
  const local = new Date((moment.timestamp - moment.timezoneOffset * 60) * 1000);
  const [weekday = '', day, month = '', year = '', time = ''] = local.toUTCString().split(/,? /);
  const [date, zone] = [local.toISOString().slice(0, 10), zoneOf(moment)];
  if (style.startsWith('format:')) {
    const [m, d, H, M, S] = [...date.split('-').slice(1), ...time.split(':')];
    const fields = { Y: year, y: year.slice(2), m, d, H, M, S, F: date, T: time, z: zone };
    return filled(style.slice('format:'.length), { ...fields, a: weekday, b: month, '%': '%' });
  }
  switch (style.replace('8601', '')) {
    case 'default':
      return `${weekday} ${month} ${Number(day)} ${time} ${year} ${zone}`;
    case 'rfc':
      return `${weekday}, ${Number(day)} ${month} ${year} ${time} ${zone}`;
    case 'short':
      return date;
    case 'iso':
      return `${date} ${time} ${zone}`;
    case 'iso-strict':
      return `${date}T${time}${zone.slice(0, 3)}:${zone.slice(3)}`;
    case 'unix':
      return String(moment.timestamp);
    case 'raw':
      return `${moment.timestamp} ${zone}`;
    case 'relative':
      return ago(now().timestamp - moment.timestamp);
    default:
      throw fatal(`unsupported date format '${style}'`);
  }
}

function filled(template: string, fields: Readonly<Record<string, string | undefined>>): string {
  return template.replace(/%(.?)/g, (written, letter: string) => {
    const value = fields[letter];
    if (value === undefined) throw fatal(`unsupported placeholder '${written}' in --date`);
    return value;
  });
}

function ago(seconds: number): string {
  // From one year to five, git tells the months too.
  const months = Math.round((Math.round(seconds / DAY) * 12) / 365);
  if (months > 12 && months < 60 && months % 12 > 0) {
    return `${counted(Math.floor(months / 12), 'year')}, ${counted(months % 12, 'month')} ago`;
  }
  for (const [unit, most] of Object.entries(MOST)) {
    const count = Math.round(seconds / (UNITS[unit] ?? 1));
    if (count >= 0 && count < most) return `${counted(count, unit)} ago`;
  }
  return 'in the future';
}
