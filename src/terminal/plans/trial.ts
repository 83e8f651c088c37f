// A plan's commands, before and after they are tried.
import type { Item, TrialOutcome, Tried } from '../../proof/trial.ts';
import { tellingLines } from '../../system/telling-lines.ts';
import { count, listSome } from '../../system/words.ts';
import { cyan, dim, green, type Paint, red, yellow } from '../style.ts';
import { clean, cleanLine, reveal } from '../text.ts';
import { commandLines } from './acceptance.ts';

const outcomes: Record<TrialOutcome, [words: string, paint: Paint]> = {
	fails_as_it_should: ['fails', cyan],
	already_passes: ['already passes', yellow],
	cannot_run: ['cannot run', red],
	holds: ['holds', green],
	broken: ['broken', red],
};
const shownLines = 8;

export function toTryLines(setup: readonly string[], items: readonly Pick<Item, 'name' | 'verify'>[]): string[] {
	const all = [{ name: 'workspace.setup', verify: setup }, ...items];
	const verify = [...new Set(all.flatMap((item) => item.verify))].map((command) => ({
		command,
		keys: all.filter((item) => item.verify.includes(command)).map(({ name }) => name),
	}));
	return commandLines(verify);
}

export function triedLines(results: readonly Tried[]): string[] {
	const width = Math.max(...results.map(({ outcome }) => outcomes[outcome][0].length));
	return results.flatMap(({ command, items, outcome, result, output }) => {
		const [words, paint] = outcomes[outcome];
		const line = `  ${paint(words.padEnd(width))}  ${cleanLine(reveal(command))}  ${dim(`# ${cleanLine(listSome(items, 4))}, ${result}`)}`;
		const said = outcome === 'holds' ? [] : tellingLines(clean(output), outcome === 'already_passes' ? 1 : shownLines);
		return [line, ...said.map((text) => dim(`      ${text}`))];
	});
}

/** For a preview. An outcome is null for a command that was not tried. */
export function triedSummary(tried: readonly (TrialOutcome | null)[]): string[] {
	const counted = (wanted: TrialOutcome | null): number => tried.filter((outcome) => outcome === wanted).length;
	if (tried.length === 0) return [];
	const offer = '/try runs them on the current commit.';
	if (counted(null) === tried.length) return [`The plan's commands have not been tried. ${offer}`];
	const parts = Object.entries(outcomes).flatMap(([outcome, [words, paint]]) => {
		const number = tried.filter((one) => one === outcome).length;
		return number > 0 ? paint(`${words}: ${number}`) : [];
	});
	const rest = counted(null) > 0 ? ` ${count(counted(null), 'command')} not tried yet. ${offer}` : '';
	return [`The plan's commands were tried (${parts.join('; ')}).${rest}`];
}

export function suggestionLines(command: string | null): string[] {
	const text = `Tip: to run \`${command}\` on every task, add it under \`verify\` in .fuel/config.yaml.`;
	return command === null ? [] : [text];
}
