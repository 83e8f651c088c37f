// The library. Whatever is exported here keeps working in every later release.
export type { RunEvent } from './run/events/events.ts';
export { Runner, type RunnerOptions, type RunResult } from './run/runner.ts';
export type { RunnerState } from './run/events/state.ts';
export type { Answer, Ending, Question, SessionEvent } from './session/events.ts';
export type { PlanSessionOptions } from './session/options.ts';
export { PlanSession } from './session/plan-session.ts';
export type { SessionState } from './session/state.ts';
export { FuelError } from './system/errors.ts';
export { Tracker } from './tracker/library.ts';
export type { Epic, Task, TaskQuestion, TrackerOptions } from './tracker/tracker.ts';
export type { Board } from './tracker/views/board.ts';
