import type { Finding } from '../../plan/model.ts';
import { red, yellow } from '../style.ts';
import { cleanLine } from '../text.ts';

/** In the `file:line: severity: message` form that editors can follow. */
export function findingLines(file: string, findings: readonly Finding[]): string[] {
	return findings.map(({ line, severity, message }) => {
		const paint = severity === 'error' ? red : yellow;
		return `${cleanLine(file)}:${line}: ${paint(severity)}: ${cleanLine(message)}`;
	});
}
