// What each result makes of a run's progress.
import { shortHash } from '../../system/git.ts';
import type { Finding } from '../../workspace/workspace.ts';
import type { Decision } from './contracts.ts';
import type { Ending } from './ending.ts';
import {
	type Checked,
	type Counterexample,
	type Delivery,
	freshProgress,
	type Progress,
	type Work,
} from './progress.ts';

export type Result = { findings?: Finding[] } & (
	| { type: 'adopted'; target: string; work: Work; wasDeleted: boolean }
	/** The work was put on top of the target branch. */
	| { type: 'combined'; target: string; work: Work; conflicts: string[]; deferred: string[]; hasUserCommits: boolean }
	| { type: 'base_checked'; failing: string[]; isStale: boolean }
	| { type: 'iteration_began'; criterion: string | null }
	/** The user rewrote the task after the plan step saw it. */
	| { type: 'reworded' }
	| { type: 'planned'; wording: string }
	| { type: 'worked'; work: Work; heard: number }
	/** The user said something that the do step has not had. */
	| { type: 'told'; texts: string[] }
	/** The user answered a step's question, so that step is taken again. */
	| { type: 'answered' }
	/** The checks pass, and leave some of the change untested. */
	| { type: 'gaps_found' }
	| { type: 'checked'; checked: Checked; counterexamples: Counterexample[] }
	/** `work` is what a rollback left. */
	| { type: 'decided'; decision: Decision; work: Work }
	/** The check step has not seen what is to land: a criterion that became due, new wording or the user's commit. */
	| { type: 'unjudged' }
	/** The checks pass, but would not notice if the work were wrong. */
	| { type: 'unproven' }
	| { type: 'rechecked'; checked: Checked }
	/** The checks, or with `attempt` a hook, refused what was to land. */
	| { type: 'refused'; attempt?: string }
	/** `ending` is set if git could not sign it. */
	| { type: 'committed'; commit: string; isChangedByHook: boolean; leaks?: Progress['leaks']; ending?: Ending }
	| { type: 'prepared'; delivery: Delivery }
	/** The target branch moved first. */
	| { type: 'overtaken' }
	| { type: 'landed'; delivery: Delivery }
	/** `work` is what a do step had done by then. */
	| { type: 'ended'; ending: Ending; work?: Work }
);

const sentBack = { next: 'plan', before: null, checked: null } as const;

/** With an ending, the progress is what a later run finds. */
export function apply(now: Progress, result: Result): { progress: Progress; ending?: Ending } {
	const go = (change: Partial<Progress>, ending?: Ending): ReturnType<typeof apply> => ({
		progress: { ...now, ...change },
		ending,
	});
	// A rollback must not undo what the user committed, and no evidence holds for it.
	const withUsersWork = (work: Work): Partial<Progress> => ({
		before: now.before && work,
		checked: now.checked && { ...now.checked, evidence: null },
	});
	switch (result.type) {
		case 'adopted': {
			const { target, work, wasDeleted } = result;
			const unknown = { isCaughtUp: false, baseline: null, committed: null };
			const theirs = work.tip === now.work.tip ? {} : withUsersWork(work);
			return go({ target, work, ...unknown, ...theirs, ...(wasDeleted && { next: 'plan' }) });
		}
		case 'combined': {
			const { target, work, deferred, conflicts, hasUserCommits } = result;
			const combined = { target, work, deferred, isCaughtUp: true, delivery: null };
			if (conflicts.length === 0) return go({ ...combined, ...(hasUserCommits && withUsersWork(work)) });
			return go({ ...combined, conflicts: [...new Set([...now.conflicts, ...conflicts])], ...sentBack });
		}
		case 'base_checked': {
			const needsPlanner = now.needsPlanner || result.isStale;
			const checked = now.checked && { ...now.checked, failed: [] };
			return go({ baseline: now.work.base, failingOnBase: result.failing, needsPlanner, checked });
		}
		case 'iteration_began': {
			const { criterion } = result;
			const next = criterion === now.criterion ? now.next : 'plan';
			return go({ next, criterion, iteration: now.iteration + 1, before: now.work, checked: null });
		}
		case 'reworded':
			return go({ next: 'plan' });
		case 'planned':
			return go({ next: 'do', planned: result.wording });
		case 'worked':
			return go({ next: 'check', work: result.work, heard: result.heard, committed: null, leaks: [] });
		case 'told':
			return go({ next: 'do', checked: null });
		case 'answered':
			return go({});
		case 'gaps_found':
			return go({ next: 'do', checked: null, hadGaps: true });
		case 'checked':
			return go({ next: 'act', checked: result.checked, counterexamples: result.counterexamples });
		case 'decided': {
			const { decision, work } = result;
			if (decision === 'close') return go({ next: 'land', isCaughtUp: false });
			return go({
				next: decision === 'continue' ? 'do' : 'plan',
				// The notes of an approach that failed must not reach the plan file.
				work: { ...work, discoveries: [] },
				before: null,
				isCaughtUp: false,
				needsPlanner: now.needsPlanner || decision !== 'continue',
				failedBefore: now.checked?.failed ?? [],
			});
		}
		case 'unjudged':
			return go({ next: 'check' });
		case 'unproven':
			return go({ ...sentBack, wasUnproven: true, needsPlanner: true });
		case 'rechecked':
			return go({ checked: result.checked, delivery: null });
		case 'refused':
			return go({ ...sentBack, refused: result.attempt ?? now.refused });
		case 'committed': {
			const { commit: tip, isChangedByHook, leaks = [], ending } = result;
			const checked = now.checked && !isChangedByHook ? { ...now.checked, tip } : now.checked;
			return go({ work: { ...now.work, tip }, committed: tip, leaks, checked, delivery: null }, ending);
		}
		case 'prepared':
			return go({ delivery: result.delivery });
		case 'overtaken':
			return go({ isCaughtUp: false });
		case 'landed': {
			const { commit, closesTask, isVerified, proof } = result.delivery;
			const work = { base: commit, tip: commit, discoveries: [] };
			const message = `Landed on ${now.target} as ${shortHash(commit)}${isVerified ? '' : `, unverified: ${proof?.note}`}.`;
			const fresh = { ...freshProgress(now.target), iteration: now.iteration, work };
			return go(fresh, closesTask ? { status: 'landed', message } : undefined);
		}
		case 'ended':
			return go({ work: result.work ?? now.work }, result.ending);
	}
}
