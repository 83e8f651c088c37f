import type { CritiqueFinding } from '../../session/planner/critique.ts';
import { bold, dim, red, yellow } from '../style.ts';
import { cleanLine } from '../text.ts';

const paints = { high: red, medium: yellow, low: dim };

export function critiqueLines(findings: readonly CritiqueFinding[]): string[] {
	if (findings.length === 0) return ['The second opinion found nothing to change.'];
	return findings.flatMap(({ kind, severity, item, problem, evidence, suggestion }, index) => [
		...(index > 0 ? [''] : []),
		`${bold(`${index + 1}. ${cleanLine(item ?? 'Plan')}: ${kind.replaceAll('_', ' ')}`)} ${paints[severity](`(${severity})`)}`,
		`   ${cleanLine(problem)}`,
		...(evidence ? [`   ${dim('Evidence:')} ${cleanLine(evidence)}`] : []),
		...(suggestion ? [`   ${dim('Suggestion:')} ${cleanLine(suggestion)}`] : []),
	]);
}
