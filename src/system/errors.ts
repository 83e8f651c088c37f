interface FuelErrorOptions {
	/** The next step, printed on its own line. */
	hint?: string;
	exitCode?: number;
	cause?: unknown;
}

/** An expected failure. Only the entry point turns one into text and an exit status. */
export class FuelError extends Error {
	override readonly name = 'FuelError';
	readonly code: string;
	readonly hint: string | undefined;
	readonly exitCode: number;

	constructor(code: string, message: string, { hint, exitCode = 1, cause }: FuelErrorOptions = {}) {
		super(message, { cause });
		this.code = code;
		this.hint = hint;
		this.exitCode = exitCode;
	}
}

// By name, because each bundle has its own copy of the class.
export function isFuelError(error: unknown): error is FuelError {
	return error instanceof Error && error.name === 'FuelError';
}

export function usageError(message: string, hint?: string): FuelError {
	return new FuelError('usage', message, { hint, exitCode: 2 });
}

export function errorCode(error: unknown): string | undefined {
	return typeof error === 'object' && error !== null && 'code' in error && typeof error.code === 'string'
		? error.code
		: undefined;
}

export function errorMessage(error: unknown): string {
	return error instanceof Error ? error.message : String(error);
}

const diskFull = ['The disk is full', 'Free some space and try again.'] as const;
const notAllowed = ['Permission denied', 'Check who owns it and whether it is read-only.'] as const;
const systemFailures: Record<string, readonly [cause: string, hint: string]> = {
	ENOSPC: diskFull,
	EDQUOT: diskFull,
	EFBIG: ['A file grew past the size that the system allows', 'Free some space or raise the limit, and try again.'],
	EACCES: notAllowed,
	EPERM: notAllowed,
	EROFS: ['The file system is read-only', 'Work in a folder that you can write to.'],
	ENOENT: ['No such file or folder', 'Check the path.'],
	EISDIR: ['Expected a file but found a folder', 'Check the path.'],
	ENOTDIR: ['Expected a folder but found a file', 'Check the path.'],
	EEXIST: ['A file is in the way', 'Move it and try again.'],
	ELOOP: ['A symbolic link points at itself', 'Fix or remove the link.'],
	ENAMETOOLONG: ['The file name is too long', 'Use a shorter one.'],
	SQLITE_FULL: diskFull,
	SQLITE_IOERR: ['The database could not be read or written', 'Check that the disk has free space, and try again.'],
	SQLITE_READONLY: ['The database is read-only', 'Make .fuel and the files in it writable.'],
	SQLITE_CANTOPEN: ['The database could not be opened', 'Make .fuel and the files in it writable.'],
	SQLITE_BUSY: ['Another program is holding the database', 'Close it, or try again in a moment.'],
};

/** Words the failures that the machine causes. Undefined means a fault in Fuel. */
export function explainError(error: unknown): FuelError | undefined {
	if (isFuelError(error)) return error;
	const code = errorCode(error)?.replace(/^(SQLITE_[A-Z]+)_.*/, '$1');
	const known = code === undefined ? undefined : systemFailures[code];
	if (!known) return undefined;
	const path = error instanceof Error && 'path' in error && typeof error.path === 'string' ? `: ${error.path}` : '.';
	return new FuelError('system', `${known[0]}${path}`, { hint: known[1], cause: error });
}
