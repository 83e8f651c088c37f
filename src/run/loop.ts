// The loop: plan, do, check, act, land. It only decides. drive.ts does what it says, and tells it what happened.
import { shortHash } from '../system/git.ts';
import type { Ending } from './ending.ts';
import { type Checked, type Delivery, freshProgress, type Progress, type Work } from './progress.ts';
import type { Decision } from './steps/contracts.ts';

/** What Fuel itself found, for the user and for the next steps. */
export interface Finding {
	summary: string;
	details?: string[];
}

export type Happened = { findings?: Finding[] } & (
	| { type: 'adopted'; target: string; work: Work; wasDeleted: boolean }
	| { type: 'base_checked'; failing: string[] }
	/** The work was put on top of the target branch. */
	| { type: 'combined'; target: string; work: Work; conflicts: string[] }
	| { type: 'iteration_began'; criterion: string | null; deferred: string[] }
	/** The user rewrote the task after the plan step saw it. */
	| { type: 'reworded' }
	| { type: 'planned'; wording: string }
	| { type: 'worked'; work: Work; heard: number }
	/** The user said something that the do step has not had. */
	| { type: 'told' }
	/** The user answered a step's question, so that step is taken again. */
	| { type: 'answered' }
	| { type: 'checked'; checked: Checked }
	/** `work` is what a rollback left. */
	| { type: 'decided'; decision: Decision; work: Work }
	/** The check step has not seen a criterion that became due, or the user's new wording. */
	| { type: 'unjudged' }
	/** The checks or a hook refused the commit that was to land. */
	| { type: 'refused' }
	/** The checks pass, but would not notice if the work were wrong. */
	| { type: 'unproven' }
	/** The same files as one commit, for the user to review. */
	| { type: 'squashed'; tip: string }
	| { type: 'prepared'; delivery: Delivery }
	| { type: 'landed'; delivery: Delivery }
	/** `work` is what a do step had done by then. */
	| { type: 'ended'; ending: Ending; work?: Work }
);

const sentBack = { next: 'plan', before: null, checked: null } as const;

/** With an ending, the progress is what a later run finds. */
export function advance(now: Progress, happened: Happened): { progress: Progress; ending?: Ending } {
	const go = (change: Partial<Progress>, ending?: Ending): ReturnType<typeof advance> => ({
		progress: { ...now, ...change },
		ending,
	});
	switch (happened.type) {
		case 'adopted': {
			const { target, work, wasDeleted } = happened;
			// A rollback must not undo what the user did to the branch.
			const before = now.before && work.tip !== now.work.tip ? work : now.before;
			// Nor does the proof hold for it.
			const checked = now.checked && work.tip !== now.work.tip ? { ...now.checked, ruling: undefined } : now.checked;
			return go({ target, work, before, checked, next: wasDeleted ? 'plan' : now.next });
		}
		case 'base_checked':
			return go({ failingOnBase: happened.failing });
		case 'combined': {
			const { target, work, conflicts } = happened;
			if (conflicts.length === 0) return go({ target, work, deferred: [] });
			return go({ target, work, conflicts: [...new Set([...now.conflicts, ...conflicts])], ...sentBack });
		}
		case 'iteration_began': {
			const { criterion, deferred } = happened;
			const next = criterion === now.criterion ? now.next : 'plan';
			return go({ next, criterion, deferred, iteration: now.iteration + 1, before: now.work, checked: null });
		}
		case 'reworded':
			return go({ next: 'plan' });
		case 'planned':
			return go({ next: 'do', planned: happened.wording });
		case 'worked':
			return go({ next: 'check', work: happened.work, heard: happened.heard });
		case 'told':
			return go({ next: 'do', checked: null });
		case 'answered':
			return go({});
		case 'checked':
			return go({ next: 'act', checked: happened.checked });
		case 'decided': {
			const { decision, work } = happened;
			if (decision === 'close') return go({ next: 'land' });
			return go({
				next: decision === 'continue' ? 'do' : 'plan',
				// The notes of an approach that failed must not reach the plan file.
				work: { ...work, discoveries: [] },
				before: null,
				needsPlanner: now.needsPlanner || decision !== 'continue',
				failedBefore: now.checked?.failed ?? [],
			});
		}
		case 'unjudged':
			return go({ next: 'check' });
		case 'refused':
			return go(sentBack);
		case 'unproven':
			return go({ ...sentBack, wasUnproven: true, needsPlanner: true });
		case 'squashed': {
			const { tip } = happened;
			const checked = now.checked?.tip === now.work.tip ? { ...now.checked, tip } : now.checked;
			return go({ work: { ...now.work, tip }, checked });
		}
		case 'prepared':
			return go({ delivery: happened.delivery });
		case 'landed': {
			const { commit, closesTask, isVerified, proof } = happened.delivery;
			const work = { base: commit, tip: commit, discoveries: [] };
			const message = `Landed on ${now.target} as ${shortHash(commit)}${isVerified ? '' : `, unverified: ${proof?.note}`}.`;
			const fresh = {
				...freshProgress(now.target),
				iteration: now.iteration,
				work,
				failingOnBase: now.checked?.stillFailing ?? [],
			};
			return go(fresh, closesTask ? { status: 'landed', message } : undefined);
		}
		case 'ended':
			return go({ work: happened.work ?? now.work }, happened.ending);
	}
}
