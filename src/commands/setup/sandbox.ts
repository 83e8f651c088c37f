import { requireSandbox } from '../../sandbox/availability.ts';
import { askYes } from '../../terminal/confirm.ts';
import { isTerminal } from '../../terminal/output.ts';

/** Where the sandbox can't start, asks once whether to go without. A command calls it before it changes anything. */
export function offerNoSandbox({ json }: { json: boolean }): Promise<void> {
	return requireSandbox(process.env, json || !isTerminal('stdin') ? undefined : askYes);
}
