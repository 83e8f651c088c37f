// The table. A row is `{what, value, unit}`, with `against: [name, value]` for a ratio, and at most one target:
// `atMost` or `atLeast` for the ratio, or `under` for the value. `isKnownMiss` marks a miss that docs/performance.md
// explains: it shows as a miss, and does not fail the run.
import { execFileSync } from 'node:child_process';
import { cpus, loadavg, totalmem, type } from 'node:os';

export const figure = (value) => value.toLocaleString('en-US', { maximumFractionDigits: value < 100 ? 1 : 0 });

/** Undefined for a row that has no target. */
export function holds({ value, against, atMost, atLeast, under }) {
	if (under !== undefined) return value < under;
	if (atMost !== undefined) return value / against[1] <= atMost;
	return atLeast === undefined ? undefined : value / against[1] >= atLeast;
}

export function machine() {
	const git = execFileSync('git', ['--version'], { encoding: 'utf8' }).replace(' version', '').trim();
	const hardware = `${cpus().length} × ${cpus()[0].model.trim()}, ${Math.round(totalmem() / 2 ** 30)} GB`;
	return `${hardware}, ${type()}, Node ${process.versions.node}, ${git}, load ${loadavg()[0].toFixed(2)}`;
}

/** In Markdown, as docs/performance.md shows it. */
export function table(rows) {
	const lines = [['what', 'measured', 'against', 'ratio', 'target', 'holds'], ...rows.map(cells)];
	const widths = lines[0].map((_, column) => Math.max(...lines.map((line) => line[column].length)));
	const rule = widths.map((width) => '-'.repeat(width));
	return lines
		.toSpliced(1, 0, rule)
		.map((line) => `| ${line.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`)
		.join('\n');
}

function cells(row) {
	const { what, value, unit = 'ms', against, atMost, atLeast, under } = row;
	const amount = (number) => `${figure(number)} ${unit}`;
	const target = [atMost && `≤ ${times(atMost)}`, atLeast && `≥ ${times(atLeast)}`, under && `< ${amount(under)}`];
	return [
		what,
		amount(value),
		against ? `${against[0]}: ${amount(against[1])}` : '',
		against ? times(value / against[1]) : '',
		target.find(Boolean) ?? '',
		{ true: 'yes', false: row.isKnownMiss ? 'no (known)' : 'NO' }[holds(row)] ?? '',
	];
}

function times(ratio) {
	return `${ratio.toLocaleString('en-US', { maximumFractionDigits: ratio < 10 ? 2 : 0 })}×`;
}
