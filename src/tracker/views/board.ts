import { statSync } from 'node:fs';
import { type DriftEntry, listDrift, type PlanStanding, planStandings } from '../plans/drift.ts';
import { type Epic, listEpics } from '../work/epics.ts';
import { type OpenQuestion, openQuestions } from '../work/readiness.ts';
import { type LaneReport, laneReports } from './lanes.ts';
import { type ActiveStep, activeSteps } from '../runs/runs.ts';
import type { Database } from '../db/database.ts';

/** As `fuel board --json` prints it. */
export interface Board {
	epics: Epic[];
	lanes: LaneReport[];
	runs: ActiveStep[];
	questions: OpenQuestion[];
	/** The plan files that are waiting to be accepted. */
	plans: DriftEntry[];
	next: '/go' | '/accept-plan' | '/draft-plan';
	/** Whether there are tasks, and a plan changed or a draft appeared since they were accepted. */
	drift: boolean;
}

export function readBoard(db: Database): Board {
	return db.snapshot(() => {
		const epics = listEpics(db);
		const standings = planStandings(db);
		const plans = listDrift(db.project, standings);
		const hasTasks = epics.some(({ tasks_total }) => tasks_total > 0);
		return {
			epics,
			lanes: laneReports(db, standings),
			runs: activeSteps(db),
			questions: openQuestions(db),
			plans,
			next: hasTasks ? '/go' : plans.length > 0 ? '/accept-plan' : '/draft-plan',
			drift: hasTasks && standings.some((standing) => needsAttention(standing, epics.at(-1)?.created_at ?? '')),
		};
	});
}

// A draft that was passed over when the newest epic was accepted is no news until it is touched again.
function needsAttention({ state, file }: PlanStanding, acceptedAt: string): boolean {
	if (state !== 'draft') return state !== 'accepted';
	return (statSync(file.path, { throwIfNoEntry: false })?.ctimeMs ?? 0) > Date.parse(acceptedAt);
}
