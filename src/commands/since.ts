import { usageError } from '../system/errors.ts';

const minutesIn: Record<string, number> = { m: 1, h: 60, d: 1440, w: 10_080 };

export const sinceExamples = 'such as 12h, 7d or 2026-03-01';

/** The moment that `--since` names, as the database writes one. A date without a zone is in the user's. */
export function readSince(given: string | undefined, now = Date.now()): string | undefined {
	if (given === undefined) return undefined;
	const text = given.trim();
	const [, amount, unit = ''] = /^(\d{1,4}(?:\.\d+)?) ?([mhdw])$/i.exec(text) ?? [];
	if (amount) return new Date(now - Number(amount) * (minutesIn[unit.toLowerCase()] ?? 0) * 60_000).toISOString();
	const [, day = '', time = '00:00'] = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d\S*))?$/.exec(text) ?? [];
	const moment = new Date(`${day}T${time}`);
	// JavaScript takes February 30 for a day in March.
	if (day && !Number.isNaN(moment.getTime()) && new Date(day).toISOString().startsWith(day))
		return moment.toISOString();
	throw usageError(`--since takes an age or a date, ${sinceExamples}, not "${given}".`);
}
