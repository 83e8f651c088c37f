// How one view sends the reader to another, without importing it.
export const tabs = ['plan', 'graph', 'criteria', 'changes'] as const;

export type Tab = (typeof tabs)[number];

export interface Place {
	tab: Tab;
	line?: number;
	task?: string;
	/** The revision to compare the newest with. */
	since?: number;
}

export interface View {
	element: HTMLElement;
	/** Called when the view has become visible. */
	show?(place: Place): void;
}

const listeners: ((place: Place) => void)[] = [];

export function go(place: Place): void {
	for (const listener of listeners) listener(place);
}

export function onGo(listener: (place: Place) => void): void {
	listeners.push(listener);
}
