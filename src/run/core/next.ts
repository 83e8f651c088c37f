// The loop: plan, do, check, act, land. It only decides, and execute.ts takes the action.
import { sameWording } from '../../plan/specs.ts';
import { prompt } from '../../project/prompts.ts';
import { listSome } from '../../system/words.ts';
import type { StepRole } from '../../tracker/runs/runs.ts';
import type { Result } from './apply.ts';
import { criteriaFor, dueCriteria, isSelfGuided, undueCriteria, wordingOf } from './criteria.ts';
import { deliveryOf } from './delivery.ts';
import { type Ending, interrupted } from './ending.ts';
import { type Facts, lostClaim, outOfBudget } from './facts.ts';
import type { Checked, Delivery, Progress } from './progress.ts';

export type Action =
	/** Nothing has to be done for this result but to store it. */
	| { type: 'record'; result: Result }
	/** `deferred` is from before the branch is read, so that no criterion is due whose work the base lacks. */
	| { type: 'catch_up'; deferred: string[] }
	/** `isDoubted`: only the project's checks failed, which may no longer pass on the base, as when a server has died. */
	| { type: 'check_base'; isDoubted: boolean }
	| { type: 'step'; role: StepRole }
	| { type: 'recheck'; checked: Checked }
	| { type: 'commit' }
	| { type: 'deliver'; delivery: Delivery };

const record = (result: Result): Action => ({ type: 'record', result });
const end = (ending: Ending): Action => record({ type: 'ended', ending });

export function next(progress: Progress, facts: Facts): Action {
	const lost = lostClaim(facts);
	if (lost) return end(lost);
	const { next: role } = progress;
	const texts = role === 'plan' || role === 'do' ? [] : unheard(progress, facts);
	if (texts.length > 0) return record({ type: 'told', texts });
	if (role === 'land') return nextToLand(progress, facts);
	if (facts.isByHand)
		return end(interrupted('The task has more to do, and is ready again.', `Go on with \`fuel go ${facts.task.id}\`.`));
	if (progress.before === null) return nextToBegin(progress, facts);
	const spent = outOfBudget(progress, facts, 'step');
	if (spent) return end(spent);
	if (role !== 'plan' && progress.planned !== wordingOf(facts)) return record({ type: 'reworded' });
	return { type: 'step', role };
}

/** The messages that the do step has not had. An answer is for the step that asked, and does not count. */
export function unheard({ heard }: Progress, { messages, isByHand }: Facts): string[] {
	const later = heard === null || isByHand ? [] : messages.slice(heard);
	return later.flatMap(({ text, question }) => (question === undefined ? text : []));
}

function nextToBegin(progress: Progress, facts: Facts): Action {
	const criterion = isSelfGuided(facts.task) ? (facts.criteria.find(({ met }) => !met)?.key ?? null) : null;
	const failed = progress.checked?.failed ?? [];
	const isDoubted =
		failed.length > 0 &&
		failed.every((command) => facts.projectChecks.includes(command) && !progress.failingOnBase.includes(command));
	if (isDoubted) return { type: 'check_base', isDoubted };
	const spent = outOfBudget({ ...progress, criterion }, facts, 'iteration');
	if (spent) return end(spent);
	if (!progress.isCaughtUp) return { type: 'catch_up', deferred: undueCriteria(facts) };
	if (progress.baseline !== progress.work.base) return { type: 'check_base', isDoubted: false };
	return record({ type: 'iteration_began', criterion });
}

function nextToLand(progress: Progress, facts: Facts): Action {
	const { checked, work, delivery } = progress;
	if (!checked || (!checked.evidence && !facts.isByHand)) return record({ type: 'unjudged' });
	const deferred = undueCriteria(facts);
	if (!progress.isCaughtUp || progress.deferred.some((key) => !deferred.includes(key)))
		return { type: 'catch_up', deferred };
	const doubt = unjudged(progress, checked, facts);
	if (doubt) return record({ type: 'unjudged', findings: [{ summary: `${doubt}, so it is checked again.` }] });
	const hasNewCommand = criteriaFor(progress, facts).commands.some((command) => !checked.commands.includes(command));
	if (checked.tip !== work.tip || hasNewCommand || !checked.evidence) return { type: 'recheck', checked };

	const hold = reasonToHold(progress, facts);
	const mayProve = !checked.evidence.unapprovedDiff && !progress.wasUnproven && !facts.usedUp.task.iteration;
	if (hold && facts.enforcesProof && checked.evidence.proof.level === 'none' && mayProve)
		return record({
			type: 'unproven',
			findings: [{ summary: hold.message, details: [prompt('run/notices#unproven')] }],
		});
	if (progress.committed !== work.tip) return { type: 'commit' };
	if (hold) return end(hold);
	return delivery ? { type: 'deliver', delivery } : record({ type: 'prepared', delivery: deliveryOf(progress, facts) });
}

/** Says so if what is to be ticked is not what the check step judged. */
function unjudged(progress: Progress, { wordings }: Checked, facts: Facts): string | undefined {
	// Other tasks have finished meanwhile, so this one may now be the last to cover a criterion.
	const due = dueCriteria(facts, progress.criterion).filter(
		({ key, met, verify }) => !met && verify.length === 0 && !Object.hasOwn(wordings, key),
	);
	if (due.length > 0) return `It is now the last task for ${listSome(due.map(({ key }) => key))}`;
	const reworded = Object.entries(criteriaFor(progress, facts).wordings)
		.filter(([id, text]) => Object.hasOwn(wordings, id) && !sameWording(wordings[id] ?? '', text))
		.map(([id]) => (id === 'TASK' ? 'The task' : id));
	return reworded.length > 0 ? `${listSome(reworded)} changed after the check` : undefined;
}

/** The ending of work that passes its checks, and still waits for the user. */
export function reasonToHold(progress: Progress, facts: Facts): Ending | undefined {
	if (facts.isByHand) return undefined;
	const { id } = facts.task;
	const { evidence, undecided } = progress.checked ?? {};
	const withheld = (message: string, how: string): Ending => ({
		status: 'review',
		stopReason: 'verify_missing',
		message,
		hint: `${seeTheWork(progress, facts)} \`fuel land ${id}\` lands it${how}, and \`fuel retry ${id} --note TEXT\` sends it back.`,
	});
	if (progress.leaks.length > 0) {
		const places = progress.leaks.map(({ name, file }) => `${file} holds the value of ${name}`);
		return {
			status: 'review',
			message: `Not landed, as it would commit a secret: ${listSome(places, 5, '; ')}.`,
			hint: `\`fuel retry ${id} --note "Remove the secret"\` sends it back. If that is no secret, \`fuel land ${id}\` lands it.`,
		};
	}
	if (facts.enforcesProof && evidence?.proof.level === 'none') {
		const summary = `The checks pass, but prove nothing: ${evidence.proof.note}.`;
		return withheld([summary, evidence.unapprovedDiff].filter(Boolean).join('\n'), ' as unverified');
	}
	const doubt = undecided?.[progress.criterion ?? 'TASK'];
	if (doubt !== undefined)
		return withheld(`The checks pass, but the check step could not judge the work: ${doubt}`, '');
	return facts.holdsAll ? heldForReview(progress, facts) : undefined;
}

export function heldForReview(progress: Progress, facts: Facts, obstacle?: string): Ending {
	const message = obstacle ? `Verified, but not landed. ${obstacle}` : 'Verified, and held for your review.';
	const when = obstacle ? 'Once that is fixed,' : 'Then';
	return {
		status: 'review',
		message,
		hint: `${seeTheWork(progress, facts)} ${when} run \`fuel land ${facts.task.id}\`.`,
	};
}

/** A hook's refusal goes back to the do step for as long as that changes the files or the subject, which `attempt` holds. */
export function afterRefusal(progress: Progress, facts: Facts, attempt: string, refusal: string): Result {
	if (attempt === progress.refused || facts.isByHand || facts.usedUp.task.iteration)
		return {
			type: 'ended',
			ending: reasonToHold(progress, { ...facts, holdsAll: false }) ?? heldForReview(progress, facts, refusal),
		};
	const summary = `A commit hook refused the work. ${refusal}`;
	return { type: 'refused', attempt, findings: [{ summary, details: [prompt('run/notices#refused')] }] };
}

function seeTheWork({ target }: Progress, { taskBranch }: Facts): string {
	return `See the work with \`git diff ${target}...${taskBranch}\`.`;
}
