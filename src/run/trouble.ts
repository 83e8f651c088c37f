// Whose trouble an error is: one task's, which fails while the others go on, or every task's, which ends the command.
import { errorCode, errorMessage, explainError, FuelError, isFuelError } from '../system/errors.ts';
import { findFullDisk } from '../workspace/disk.ts';
import { type Ending, failed, interrupted, RunEnded } from './core/ending.ts';

const machineCodes = /^(SQLITE_|(ENOSPC|EDQUOT|EFBIG|EROFS|EMFILE|ENOMEM)$)/;

interface Circumstances {
	signal: AbortSignal;
	/** Until a task has work of its own, nothing that goes wrong is its fault. */
	hasBegun: boolean;
	/** Git gives no typed reason for a write that failed, so the disks of these are looked at. */
	folders: readonly string[];
}

export function endingOf(error: unknown, { signal, hasBegun, folders }: Circumstances): Ending {
	const code = errorCode(error) ?? '';
	// Git is ended too, if it hangs.
	if (signal.aborted && (error === signal.reason || code === 'git')) return interrupted('Interrupted.');
	if (error instanceof RunEnded) return error.ending;
	const full = findFullDisk(folders);
	const isShared = (isFuelError(error) && code !== 'git') || machineCodes.test(code) || full !== undefined;
	if (hasBegun && !isShared) return failed(errorMessage(explainError(error) ?? error));
	const message = errorMessage(error);
	const hint = `The disk of ${full} is nearly full. Free some space, and run the command again.`;
	return { ...interrupted(message), fault: full && code === 'git' ? new FuelError(code, message, { hint }) : error };
}
