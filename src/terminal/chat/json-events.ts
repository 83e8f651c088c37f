// A conversation as `--json` prints it: the session's events, with the stage that it is at and the exit code.
import type { SessionEvent } from '../../session/events.ts';
import type { SessionState } from '../../session/state.ts';
import { opsJson } from '../plans/ops.ts';
import { printJson } from '../output.ts';
import type { FrontEndOptions } from './front-end.ts';

export function jsonPrinter({ session, project, exitCode }: FrontEndOptions): (event: SessionEvent) => void {
	let stage: string | undefined;
	const moveTo = (next: string | undefined): void => {
		if (next && next !== stage) printJson({ type: 'state', state: (stage = next) });
	};
	moveTo('initial');
	moveTo(idleStage(session.state()));
	return (event) => {
		moveTo(stageAt(event, session.state()));
		if (event.type === 'ops_preview') printJson({ ...event, preview: opsJson(project, event.preview) });
		else printJson(event.type === 'end' ? { ...event, exit_code: exitCode(event.reason) } : event);
	};
}

/** Undefined for an event that leaves the stage as it is. */
function stageAt(event: SessionEvent, state: SessionState): string | undefined {
	if (event.type === 'preview') return 'ready_to_create';
	const kind = event.type === 'question' && event.question.kind;
	if (kind === 'mode') return 'choosing_mode';
	if (kind === 'transition') return 'awaiting_transition';
	const rests =
		state.isBusy || event.type === 'waiting' || kind === 'quit' || (event.type === 'end' && event.reason === 'quit');
	return rests ? idleStage(state) : undefined;
}

function idleStage({ epic, plan, isBusy }: SessionState): string | undefined {
	if (plan) return epic ? 'refining_after_epic' : 'refining';
	return isBusy ? 'planning' : undefined;
}
