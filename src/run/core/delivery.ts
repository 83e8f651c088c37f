// What a landing will record.
import { listSome, oneLine } from '../../system/words.ts';
import type { RunFacts } from '../../tracker/runs/store.ts';
import { type Proof, proofLevels } from '../../tracker/work/proofs.ts';
import { latestOutput } from './contracts.ts';
import { dueCriteria, isSelfGuided } from './criteria.ts';
import type { Delivery, Evidence, Progress } from './progress.ts';

export const alreadyHeld = 'it already held, so nothing changed';

export function summaryOf(facts: RunFacts): string {
	return oneLine(latestOutput(facts, 'act')?.summary ?? '').slice(0, 1000) || facts.task.title;
}

export function deliveryOf({ criterion, checked, work }: Progress, facts: RunFacts & { today: string }): Delivery {
	const { task, criteria, today } = facts;
	const { evidence = null, undecided = {}, stillFailing = [], caveats = [] } = checked ?? {};
	// Only the user lands a self-guided task's own criterion that the check step could not judge.
	const met = dueCriteria(facts, criterion).filter(({ key }) => key === criterion || !Object.hasOwn(undecided, key));
	const summary = summaryOf(facts);
	const held = evidence?.proof.note === alreadyHeld ? 'It already held. ' : '';
	const log = `${today} ${criterion ?? task.plan_key ?? task.id}: ${held}${summary}`;
	const failing = listSome(stillFailing.map((command) => `\`${command}\``));
	const waiver = stillFailing.length > 0 ? `; but ${failing} failed before the task and still does` : '';
	return {
		commit: work.tip,
		closesTask: !isSelfGuided(task) || criteria.every((each) => each.met || met.includes(each)),
		met: Object.fromEntries(met.map(({ key, verify }) => [key, evidence && proofOf(verify, evidence)])),
		summary,
		notes: [{ section: 'Progress Log', text: log }, ...work.discoveries],
		caveats: [...caveats, ...Object.entries(undecided).map(([id, notes]) => `${id} could not be judged: ${notes}`)],
		proof: evidence ? { ...evidence.proof, note: evidence.proof.note + waiver } : undefined,
		isVerified: evidence !== null && evidence.proof.level !== 'none' && waiver === '',
	};
}

/** A criterion has the evidence of its own commands, and none of the task's other checks. */
function proofOf(commands: readonly string[], { proof: { level, note }, byCommand }: Evidence): Proof {
	if (level === 'none' || note === alreadyHeld) return { level, note };
	if (commands.length === 0) return { level: 'reviewed', note: 'it has no command, so only the check step judged it' };
	const [strongest] = commands
		.flatMap((command) => byCommand[command.trim()] ?? [])
		.filter((proof) => proof.level !== 'none')
		.sort((left, right) => proofLevels.indexOf(right.level) - proofLevels.indexOf(left.level));
	return strongest ?? { level: 'reviewed', note: 'its commands pass, but Fuel did not see them test this change' };
}
