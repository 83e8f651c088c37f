export type SessionState =
	| 'initial'
	| 'planning'
	| 'refining'
	| 'choosing_mode'
	| 'ready_to_create'
	| 'awaiting_transition'
	| 'refining_after_epic';

const moves: Record<SessionState, readonly SessionState[]> = {
	// A resumed plan starts further on.
	initial: ['planning', 'refining', 'refining_after_epic'],
	planning: ['refining'],
	refining: ['choosing_mode', 'ready_to_create', 'refining_after_epic'],
	choosing_mode: ['ready_to_create', 'refining', 'refining_after_epic'],
	ready_to_create: ['awaiting_transition', 'refining', 'refining_after_epic'],
	// An epic can be removed from another terminal.
	awaiting_transition: ['refining_after_epic', 'refining'],
	refining_after_epic: ['ready_to_create', 'awaiting_transition', 'refining'],
};

export class StateMachine {
	current: SessionState = 'initial';
	private readonly onMove: (state: SessionState) => void;

	constructor(onMove: (state: SessionState) => void) {
		this.onMove = onMove;
	}

	moveTo(next: SessionState): void {
		if (next === this.current) return;
		if (!moves[this.current].includes(next))
			throw new Error(`A conversation cannot go from ${this.current} to ${next}.`);
		this.current = next;
		this.onMove(next);
	}
}
